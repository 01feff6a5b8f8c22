#include "src/core/model/cel/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

namespace placement::cel {
namespace {

using Table = Scope::Table;

Value FromAttribute(const DeviceAttribute& attribute) {
  return std::visit(
      []<typename T>(const T& value) -> Value {
        if constexpr (std::is_same_v<T, DeviceVersion>) {
          const std::optional<Version> version = Version::Parse(value.text);
          return version ? Value(*version) : Error{"an attribute is not a semantic version"};
        } else {
          return value;
        }
      },
      attribute);
}

// Combines the operands of && and ||, and the turns of `all` and `exists`.
class Junction {
 public:
  explicit Junction(bool deciding) : deciding_(deciding), result_(!deciding) {}

  // Returns whether that settles it. An unknown outweighs an error, which it might have hidden.
  bool Add(Value part) {
    if (const bool* truth = part.As<bool>()) {
      if (*truth == deciding_) result_ = deciding_;
      return *truth == deciding_;
    }
    if (part.As<Error>() == nullptr) part = Mismatch({&part, 1});
    if (result_.As<Error>() == nullptr || part.As<Error>()->is_unknown) result_ = std::move(part);
    return false;
  }
  Value result() && { return std::move(result_); }

 private:
  bool deciding_;
  Value result_;
};

class Evaluator {
 public:
  Evaluator(std::string_view driver, const Device& device, Reads& reads)
      : driver_(driver), device_(device), reads_(reads) {}

  Value Run(const Expression& part) {
    Value value = Compute(part);
    budget_.Spend(1 + value.weight());
    return value;
  }

 private:
  using Op = Expression::Op;

  Value Compute(const Expression& part) {
    if (part.op == Op::kLiteral) return part.value;
    if (part.op == Op::kVariable) return Lookup(*part.value.As<std::string>());
    if (part.op == Op::kAnd || part.op == Op::kOr) {
      Junction junction(part.op == Op::kOr);
      for (const Expression& each : part.operands) {
        if (junction.Add(Run(each))) break;
      }
      return std::move(junction).result();
    }
    if (part.op == Op::kBind) return With(part, Run(part.operands.front()));

    // The others need their first operand, or all of them.
    const bool is_lazy = part.op == Op::kChoice || part.op == Op::kOrValue || part.op == Op::kAll ||
                         part.op == Op::kExists;
    std::vector<Value> values;
    values.reserve(part.operands.size());
    for (const Expression& each : part.operands) {
      if (values.emplace_back(Run(each)).As<Error>() != nullptr) return std::move(values.back());
      if (is_lazy) return Continue(part, values.front());
    }
    if (part.op == Op::kList) return std::make_shared<const std::vector<Value>>(std::move(values));
    if (part.op == Op::kSearch) return Search(values.front(), *part.pattern, budget_);
    if (part.op != Op::kCall) return Select(part.op, values[0], values[1]);
    static const std::array kOfKeys = {FindFunction("size", 1), FindFunction("in", 2)};
    if (std::ranges::count(kOfKeys, part.function) > 0) values.back() = KeysOf(values.back());
    return part.function(values, budget_);
  }

  Value Continue(const Expression& part, const Value& first) {
    if (const bool* truth = first.As<bool>(); truth != nullptr && part.op == Op::kChoice)
      return Run(part.operands[*truth ? 1 : 2]);
    if (const auto* maybe = first.As<Optional>(); maybe != nullptr && part.op == Op::kOrValue)
      return maybe->value != nullptr ? *maybe->value : Run(part.operands[1]);
    const Value range = KeysOf(first);
    if (range.As<List>() == nullptr || (part.op != Op::kAll && part.op != Op::kExists))
      return Mismatch({&first, 1});
    Junction junction(part.op == Op::kExists);
    for (const Value& each : **range.As<List>()) {
      budget_.Spend(each.weight());
      if (junction.Add(With(part, each))) break;
    }
    return std::move(junction).result();
  }

  // The last operand of `part`, with the variable that `part` names set to `value`.
  Value With(const Expression& part, Value value) {
    variables_.emplace_back(*part.value.As<std::string>(), std::move(value));
    Value result = Run(part.operands.back());
    variables_.pop_back();
    return result;
  }

  [[nodiscard]] Value Lookup(std::string_view name) const {
    for (const auto& [variable, value] : std::views::reverse(variables_)) {
      if (variable == name) return value;
    }
    return name == "device" ? Value(Scope()) : Error{std::string(name), /*is_unknown=*/true};
  }

  Value Select(Op op, const Value& whole, const Value& key) {
    if (const auto* maybe = whole.As<Optional>()) {
      if (maybe->value == nullptr) return op == Op::kHas ? Value(false) : whole;
      return Select(op == Op::kHas ? op : Op::kOptionalIndex, *maybe->value, key);
    }
    std::optional<Value> found;
    std::string missing = "index out of range";
    if (whole.As<Scope>() != nullptr && key.As<std::string>() != nullptr) {
      found = Find(*whole.As<Scope>(), *key.As<std::string>());
      if (!found) missing = "no such key: " + *key.As<std::string>();
    } else if (whole.As<List>() != nullptr &&
               (key.As<std::int64_t>() != nullptr || key.As<double>() != nullptr)) {
      // A double is an index if it is a whole number.
      const std::vector<Value>& items = **whole.As<List>();
      const double index = key.As<double>() != nullptr
                               ? *key.As<double>()
                               : static_cast<double>(*key.As<std::int64_t>());
      if (index >= 0 && index < static_cast<double>(items.size()) && index == std::floor(index))
        found = items[static_cast<std::size_t>(index)];
    } else {
      return Mismatch(std::array{whole, key});
    }
    if (op == Op::kHas) return found.has_value();
    if (op == Op::kIndex) return found ? *std::move(found) : Error{std::move(missing)};
    if (found) budget_.Spend(found->weight());
    return Optional{found ? std::make_shared<const Value>(*std::move(found)) : nullptr};
  }

  std::optional<Value> Find(const Scope& scope, const std::string& key) {
    if (scope.table == Table::kDevice) {
      if (key == "driver") return std::string(driver_);
      if (key == "allowMultipleAllocations") return device_.shareable;
      if (key == "attributes") return Scope{Table::kAttributes};
      return key == "capacity" ? std::optional<Value>(Scope{Table::kCapacity}) : std::nullopt;
    }
    if (!scope.domain) return Scope{scope.table, key};
    reads_.names.insert(key);
    const QualifiedName name{*scope.domain, key};
    if (scope.table == Table::kCapacity) {
      const DeviceCapacity* capacity = name.In(device_.capacity, driver_);
      return capacity != nullptr ? std::optional<Value>(capacity->value) : std::nullopt;
    }
    const DeviceAttribute* attribute = name.In(device_.attributes, driver_);
    return attribute != nullptr ? std::optional(FromAttribute(*attribute)) : std::nullopt;
  }

  // A map of the device as the list of its keys. Any other value stays as it is.
  Value KeysOf(const Value& value) {
    const auto* scope = value.As<Scope>();
    if (scope == nullptr || scope->table == Table::kDevice) return value;
    reads_.everything = true;
    std::set<std::string> keys;
    const auto add = [&](const auto& table) {
      budget_.Spend(std::ssize(table));
      for (const auto& entry : table) {
        const QualifiedName name = QualifiedName::Of(entry.first, driver_);
        if (!scope->domain || scope->domain == name.domain)
          keys.emplace(scope->domain ? name.name : name.domain);
      }
    };
    scope->table == Table::kCapacity ? add(device_.capacity) : add(device_.attributes);
    return std::make_shared<const std::vector<Value>>(keys.begin(), keys.end());
  }

  std::string_view driver_;
  const Device& device_;
  Reads& reads_;
  Budget budget_;
  std::vector<std::pair<std::string_view, Value>> variables_;
};

}  // namespace

Value Evaluate(const Program& program, std::string_view driver, const Device& device,
               Reads& reads) try {
  return Evaluator(driver, device, reads).Run(program.root);
} catch (const Budget::Exhausted&) {
  return Error{fmt::format("it costs more than {}", Budget::kMostCost)};
}

}  // namespace placement::cel
