// A recursive descent over CEL's whole grammar, so that an expression which the API server has
// accepted is never a syntax error here. What is not built becomes a literal unknown.

#include "src/core/model/cel/parser.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "src/core/model/cel/scanner.hpp"

namespace placement::cel {
namespace {

using Op = Expression::Op;
using Operands = std::vector<Expression>;

// The loosest first. An operator comes before any that is its prefix.
constexpr std::array<std::array<std::string_view, 7>, 3> kOperatorLevels = {
    {{"<=", ">=", "==", "!=", "<", ">", "in"}, {"+", "-"}, {"*", "/", "%"}}};

template <typename... Parts>
Operands OperandsOf(Parts... parts) {
  Operands operands;
  (operands.push_back(std::move(parts)), ...);
  return operands;
}

bool IsVariable(const Expression& part, std::string_view name) {
  return part.op == Op::kVariable && *part.value.As<std::string>() == name;
}

// `known` has the variables in scope.
void CheckVariables(const Expression& part, std::vector<std::string_view>& known) {
  const auto* name = part.value.As<std::string>();
  if (part.op == Op::kVariable && std::ranges::count(known, *name) == 0)
    throw SyntaxError{part.offset,
                      fmt::format("there is no variable {}; the one variable is device", *name)};
  for (const Expression& operand : part.operands) {
    const bool binds = name != nullptr && &operand == &part.operands.back();
    if (binds) known.emplace_back(*name);
    CheckVariables(operand, known);
    if (binds) known.pop_back();
  }
}

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Program Run() && {
    Expression root = Choice();
    if (!in_.at_end()) in_.Fail("expected an operator");
    // What is not built may have names of its own, as type(x) == int does.
    std::vector<std::string_view> known = {"device"};
    if (unsupported_.empty()) CheckVariables(root, known);
    return {std::move(root), std::move(unsupported_)};
  }

 private:
  void CheckDepth(int depth) const {
    if (depth > Program::kMostDepth)
      in_.Fail(fmt::format("it is nested more than {} deep", Program::kMostDepth));
  }

  [[nodiscard]] Expression Make(Op op, Operands operands, Value value = {}) const {
    Expression made{.op = op, .value = std::move(value), .operands = std::move(operands)};
    for (const Expression& each : made.operands) made.depth = std::max(made.depth, each.depth + 1);
    CheckDepth(made.depth);
    return made;
  }

  Expression Literal(Value value) {
    if (const auto* error = value.As<Error>(); error != nullptr && unsupported_.empty())
      unsupported_ = error->message;
    return Make(Op::kLiteral, {}, std::move(value));
  }

  Expression Unsupported(std::string what) {
    return Literal(Error{std::move(what), /*is_unknown=*/true});
  }

  Expression Call(std::string_view name, Operands operands) {
    const Function function = FindFunction(name, operands.size());
    if (function == nullptr) return Unsupported(fmt::format("the function {}", name));
    const auto* pattern = operands.back().value.As<std::string>();
    if (name == "matches" && operands.back().op == Op::kLiteral && pattern != nullptr) {
      Expression search = Make(Op::kSearch, OperandsOf(std::move(operands.front())));
      search.pattern = CompilePattern(*pattern);
      if (!search.pattern->ok())
        throw SyntaxError{operands.back().offset,
                          "the pattern is invalid: " + search.pattern->error()};
      return search;
    }
    Expression call = Make(Op::kCall, std::move(operands));
    call.function = function;
    return call;
  }

  // The receiver is the first of `operands`.
  Expression Method(std::string_view name, Operands operands) {
    const auto scoped = [&](Op op, std::size_t range) {
      if (operands[1].op != Op::kVariable)
        throw SyntaxError{operands[1].offset, "expected the name of a variable"};
      return Make(op, OperandsOf(std::move(operands[range]), std::move(operands.back())),
                  operands[1].value);
    };
    if (operands.size() == 3 && name == "all") return scoped(Op::kAll, 0);
    if (operands.size() == 3 && name == "exists") return scoped(Op::kExists, 0);
    if (operands.size() == 4 && name == "bind" && IsVariable(operands[0], "cel"))
      return scoped(Op::kBind, 2);
    if (operands.size() == 2 && name == "orValue") return Make(Op::kOrValue, std::move(operands));
    return Call(name, std::move(operands));
  }

  Expression Choice() {
    CheckDepth(++nesting_);
    Expression part = Joined(Op::kOr);
    if (in_.Take("?")) {
      Expression if_true = Joined(Op::kOr);
      in_.Expect(":");
      part = Make(Op::kChoice, OperandsOf(std::move(part), std::move(if_true), Choice()));
    }
    --nesting_;
    return part;
  }

  Expression Joined(Op op) {
    Operands parts;
    do {
      parts.push_back(op == Op::kOr ? Joined(Op::kAnd) : Binary(0));
    } while (in_.Take(op == Op::kOr ? "||" : "&&"));
    return parts.size() == 1 ? std::move(parts.front()) : Make(op, std::move(parts));
  }

  Expression Binary(std::size_t level) {
    const auto operand = [&] {
      return level + 1 < kOperatorLevels.size() ? Binary(level + 1) : Unary();
    };
    Expression left = operand();
    while (true) {
      const auto* const sign = std::ranges::find_if(
          kOperatorLevels[level], [&](auto each) { return !each.empty() && in_.Take(each); });
      if (sign == kOperatorLevels[level].end()) return left;
      left = Call(*sign, OperandsOf(std::move(left), operand()));
    }
  }

  Expression Unary() {
    std::vector<std::string_view> signs;
    std::size_t offset = in_.offset();
    std::optional<Value> literal;
    for (; !(literal = in_.TakeLiteral()); offset = in_.offset()) {
      const std::string_view sign = in_.Take("!") ? "!" : in_.Take("-") ? "-" : "";
      if (sign.empty()) break;
      signs.push_back(sign);
    }
    Expression part = literal ? Literal(*std::move(literal)) : Primary();
    part.offset = offset;
    for (part = Members(std::move(part)); !signs.empty(); signs.pop_back())
      part = Call(signs.back(), OperandsOf(std::move(part)));
    return part;
  }

  Expression Members(Expression part) {
    while (true) {
      const bool is_field = in_.Take(".");
      if (!is_field && in_.Take("{")) {
        part = Entries("a message");
        continue;
      }
      if (!is_field && !in_.Take("[")) return part;
      const Op op = in_.Take("?") ? Op::kOptionalIndex : Op::kIndex;
      if (!is_field) {
        part = Make(op, OperandsOf(std::move(part), Choice()));
        in_.Expect("]");
        continue;
      }
      const std::optional<std::string> name = in_.TakeName();
      if (!name) in_.Fail("expected the name of a field");
      part = in_.Take("(") ? Method(*name, Items(")", OperandsOf(std::move(part))))
                           : Make(op, OperandsOf(std::move(part), Literal(*name)));
    }
  }

  // Adds the comma-separated expressions up to `closing` to `items`.
  Operands Items(std::string_view closing, Operands items = {}) {
    while (!in_.Take(closing)) {
      const bool is_optional = in_.Take("?");
      items.push_back(Choice());
      if (is_optional) items.back() = Unsupported("an optional item of a list");
      if (in_.Take(",")) continue;
      in_.Expect(closing);
      break;
    }
    return items;
  }

  // Passes over the entries of a map or a message.
  Expression Entries(std::string what) {
    while (!in_.Take("}")) {
      in_.Take("?");
      Choice();
      in_.Expect(":");
      Choice();
      if (in_.Take(",")) continue;
      in_.Expect("}");
      break;
    }
    return Unsupported(std::move(what));
  }

  Expression Primary() {
    if (in_.Take("(")) {
      Expression inner = Choice();
      in_.Expect(")");
      return inner;
    }
    if (in_.Take("[")) return Make(Op::kList, Items("]"));
    if (in_.Take("{")) return Entries("a map");
    if (in_.Take("true")) return Literal(true);
    if (in_.Take("false")) return Literal(false);
    if (in_.Take("null")) return Literal(Null());
    in_.Take(".");
    const std::optional<std::string> name = in_.TakeName();
    if (!name) in_.Fail("expected a value");
    if (!in_.Take("(")) return Make(Op::kVariable, {}, *name);
    Operands arguments = Items(")");
    if (*name != "has") return Call(*name, std::move(arguments));
    if (arguments.size() != 1 || arguments.front().op != Op::kIndex)
      in_.Fail("has takes one field, as in has(a.b)");
    return Make(Op::kHas, std::move(arguments.front().operands));
  }

  Scanner in_;
  int nesting_ = 0;
  std::string unsupported_;
};

}  // namespace

Result<Program> Parse(std::string_view text) try {
  if (text.size() > Program::kMostBytes)
    return Status::Invalid(
        "", fmt::format("has {} bytes, and may have at most {}", text.size(), Program::kMostBytes));
  return Parser(text).Run();
} catch (const SyntaxError& error) {
  return Status::Invalid("", fmt::format("at position {}: {}", error.offset + 1, error.message));
}

}  // namespace placement::cel
