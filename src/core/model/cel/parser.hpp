#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "placement/status.hpp"
#include "src/core/model/cel/functions.hpp"

namespace placement::cel {

struct Expression {
  enum class Op : std::uint8_t {
    kLiteral,   // `value`. A part that is not built is an unknown Error.
    kVariable,  // `value` is its name.
    kList,
    kCall,           // Of `function`.
    kSearch,         // Of the operand for `pattern`.
    kIndex,          // A field is an index by its name.
    kOptionalIndex,  // a.?b
    kHas,            // Whether the first operand has the key that the second gives.
    kOrValue,
    kAnd,  // These two have any number of operands.
    kOr,
    kChoice,
    kAll,  // In these three, `value` names the variable of the second operand.
    kExists,
    kBind,
  };

  Op op = Op::kLiteral;
  Value value;
  std::vector<Expression> operands;
  Function function = nullptr;
  std::shared_ptr<const re2::RE2> pattern;
  std::size_t offset = 0;
  int depth = 1;
};

struct Program {
  static constexpr std::size_t kMostBytes = 10'240;
  static constexpr int kMostDepth = 250;

  Expression root;
  std::string unsupported;  // The first part that is not built.
};

// An error names the position of the fault, in bytes from 1.
[[nodiscard]] Result<Program> Parse(std::string_view text);

}  // namespace placement::cel
