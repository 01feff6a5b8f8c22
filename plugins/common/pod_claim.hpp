#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "common/catalog.hpp"
#include "placement/plugin/cow_map.hpp"
#include "placement/plugin/node_plugin.hpp"

// What the ledgers of volumes and of devices have in common.
namespace placement {

struct PodClaim : Claim {
  explicit PodClaim(const PodSpec& spec) : claims(spec.claims), has_node(!spec.node_name.empty()) {
    key = KeyOf(claims) + (has_node ? '1' : '0');
  }

  // A pod that its member has bound has what its claims' objects say. The ledger must choose for a
  // replica, and for a pending pod that has been given a seat.
  [[nodiscard]] bool NeedsChoosing(const Tenant& pod) const {
    return pod.name.empty() || !has_node;
  }

  PodClaims claims;
  bool has_node;
};

// Removes the last of `holdings` that is that tenant's, and returns it.
template <typename Holding>
Holding TakeHolding(std::vector<Holding>& holdings, const Tenant& pod) {
  const auto found = std::ranges::find(holdings.rbegin(), holdings.rend(), pod.id, &Holding::id);
  Holding taken = std::move(*found);
  holdings.erase(found.base() - 1);
  return taken;
}

// Removes one element that equals `value`. REQUIRES: there is one.
template <typename T>
void EraseLast(std::vector<T>& all, const T& value) {
  all.erase(std::find(all.rbegin(), all.rend(), value).base() - 1);
}

// A list for each key. A key whose list is empty is dropped.
template <typename T>
class ListsByKey {
 public:
  [[nodiscard]] const std::vector<T>& operator[](const std::string& key) const {
    static const std::vector<T> kNone;
    const auto* found = lists_.Find(key);
    return found != nullptr ? **found : kNone;
  }
  void Add(const std::string& key, T value) {
    lists_.Write(key).Write().push_back(std::move(value));
  }
  // REQUIRES: the key's list has the value.
  void Remove(const std::string& key, const T& value) {
    std::vector<T>& list = lists_.Write(key).Write();
    EraseLast(list, value);
    if (list.empty()) lists_.Erase(key);
  }
  void Set(const std::string& key, const T& value, bool has) {
    has ? Add(key, value) : Remove(key, value);
  }

 private:
  CowMap<std::string, Cow<std::vector<T>>, std::hash<std::string>> lists_;
};

}  // namespace placement
