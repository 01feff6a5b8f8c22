#include "cache/room/grades.hpp"

#include <algorithm>

namespace placement::detail {

void TakeFromGrades(std::vector<GradeNodes>& grades, const Resident& resident, std::int64_t count,
                    const Interner& interner) {
  const auto for_each_named = [&](GradeNodes& grade, const auto& visit) {
    ForEachRequest(resident, interner, [&](SymbolId resource, std::int64_t amount) {
      for (PodClass::Amount& free : grade.free) {
        if (free.resource == resource) visit(free.amount, amount);
      }
    });
  };
  for (std::size_t i = 0; i < grades.size() && count > 0; ++i) {
    while (count > 0 && grades[i].count > 0) {
      GradeNodes filled = grades[i];
      std::int64_t each = count;
      for_each_named(filled, [&](std::int64_t free, std::int64_t amount) {
        each = std::min(each, free / amount);
      });
      if (each == 0) break;
      for_each_named(filled,
                     [&](std::int64_t& free, std::int64_t amount) { free -= each * amount; });
      filled.count = std::min(filled.count, count / each);
      count -= filled.count * each;
      if (filled.count == grades[i].count) {
        grades[i] = std::move(filled);
      } else {
        grades[i].count -= filled.count;
        grades.insert(grades.begin() + static_cast<std::ptrdiff_t>(i++), std::move(filled));
      }
    }
  }
}

}  // namespace placement::detail
