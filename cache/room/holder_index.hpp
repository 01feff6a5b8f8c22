#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cache/room/hold.hpp"

namespace placement::detail {

// The workloads that hold room in one cluster, by WorkloadKey. A failover can leave tens of
// thousands, so a pod or a quota finds those that concern it without a look at the others.
//
// Each list is in the order of the keys, and may have workloads that turn out not to match. A key
// is valid until its workload is removed.
class HolderIndex {
 public:
  using Keys = std::vector<std::string_view>;

  void Add(const std::string& key, const Hold::Share& share);
  // Forgets all of the workload's shares.
  void Remove(std::string_view key);

  [[nodiscard]] bool empty() const { return marks_of_.empty(); }
  [[nodiscard]] Keys All() const;
  [[nodiscard]] Keys InNamespace(std::string_view name) const;
  // Those with a share that MatchPod could match.
  [[nodiscard]] Keys ThatMayOwn(const Resident& pod) const;

 private:
  // A hash of a namespace and of something that a pod there may have, such as a label.
  using Mark = std::size_t;

  [[nodiscard]] std::vector<Mark> MarksOf(const std::string& key, const Hold::Share& share) const;
  void Append(Mark mark, Keys& keys) const;

  std::map<std::string, std::vector<Mark>, std::less<>> marks_of_;
  std::unordered_map<Mark, std::set<std::string_view>> by_mark_;
};

}  // namespace placement::detail
