#include "placement/plugin/selection.hpp"

#include <algorithm>

#include "src/core/framework/reasons.hpp"

namespace placement {

std::vector<std::string> ReasonsOf(const std::vector<Rejection>& log, std::size_t row) {
  std::vector<std::string> reasons;
  for (const Rejection& rejection : log) {
    if (rejection.rows.Test(row) && std::ranges::count(reasons, rejection.message) == 0) {
      reasons.push_back(rejection.message);
    }
  }
  return reasons;
}

void Selection::Note(const RowMask& rows, const Reason& reason) {
  if (rows.empty()) return;
  log_->push_back({std::string(reason.text).append(reason.subject), std::string(reason.subject),
                   rows, reason.resolvable});
}

}  // namespace placement
