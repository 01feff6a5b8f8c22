#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "src/core/rightsize/rehearser.hpp"

// The search for one cluster's cheapest nodes.
namespace placement::rightsize {

// A plan that saves less than this share of a cluster's cost is not worth its evictions, unless it
// only takes nodes that are nearly empty. That also keeps a second run from finding a little more.
inline constexpr double kLeastSaving = 0.03;

struct Found {
  Layout layout;  // One refit away from where the search began.
  // Once that has been carried out, a further refit would save more.
  bool leaves_more = false;
};

[[nodiscard]] Found FindCheapest(const Layout& origin, Rehearser& rehearser);

// It searches in the three ways that follow.

// Chooses all the nodes at once, by the balance. Finds nothing unless that costs under `ceiling`.
[[nodiscard]] std::optional<Layout> Rearrange(const Layout& layout, Rehearser& rehearser,
                                              double ceiling, bool may_add);

// In a small cluster, tries every refit that adds a few nodes at most, the cheapest first.
[[nodiscard]] std::optional<Layout> TryEveryRefit(const Layout& layout, Rehearser& rehearser,
                                                  std::int64_t most_moves = INT64_MAX);

// Removes each of the nodes in turn, or replaces it with a cheaper one, wherever that works. It
// changes `layout` as it goes, and returns the steps until `is_enough` says so of one.
std::vector<Refit> DrainInTurn(Layout& layout, Rehearser& rehearser, std::span<const Id> nodes,
                               const std::function<bool(const Refit&)>& is_enough);

// How many pods the refit evicts.
[[nodiscard]] std::size_t CountMoves(const Layout& layout, const Refit& refit);

// The nodes that may go, those that save most for the pods that they evict first.
[[nodiscard]] std::vector<Id> ByGainForEffort(const Layout& layout);

}  // namespace placement::rightsize
