#include "repair/shares.hpp"

#include <algorithm>

#include "cluster/webster.hpp"
#include "repair/packing.hpp"

namespace placement::repair {
namespace {

struct Ledger {
  std::vector<std::int64_t> counts;  // By item.
  std::vector<std::int64_t> pools;   // By group.
  std::int64_t left = 0;

  void Give(const Problem& problem, std::uint32_t item, std::int64_t amount) {
    counts[item] += amount;
    left -= amount;
    for (const std::uint32_t group : problem.items[item].groups) pools[group] -= amount;
  }
};

void FillInOrder(const Problem& problem, const Members& allowed, Ledger& ledger) {
  for (const std::uint32_t item : allowed) {
    if (ledger.left == 0) break;
    std::int64_t amount = std::min(ledger.left, problem.items[item].most - ledger.counts[item]);
    for (const std::uint32_t group : problem.items[item].groups)
      amount = std::min(amount, ledger.pools[group]);
    ledger.Give(problem, item, amount);
  }
}

void FillByWeight(const Problem& problem, const Members& allowed, Ledger& ledger) {
  std::vector<Party> parties;
  for (std::size_t first = 0; first < allowed.size() && ledger.left > 0; first += parties.size()) {
    parties.clear();
    for (const std::uint32_t position : std::span(allowed).subspan(first)) {
      const Problem::Item& item = problem.items[position];
      if (item.cluster->tier != problem.items[allowed[first]].cluster->tier) break;
      parties.push_back({static_cast<double>(item.weight),
                         WebsterTie(*item.cluster, problem.reverses_ties),
                         ledger.counts[position] - item.kept, item.most - item.kept, item.groups,
                         problem.favors_running ? item.cluster->held - item.kept : 0});
    }
    ledger.left = Webster(parties, ledger.left, ledger.pools);
    for (std::size_t i = 0; i < parties.size(); ++i) {
      ledger.counts[allowed[first + i]] = parties[i].given + problem.items[allowed[first + i]].kept;
    }
  }
}

// Packs what is left on top of `ledger`.
bool FillExactly(const Problem& problem, const Members& allowed, Ledger& ledger, Budget& budget) {
  std::vector<Bin> bins;
  for (const std::uint32_t item : allowed)
    bins.push_back({problem.items[item].most - ledger.counts[item], problem.items[item].groups});
  const std::optional<std::vector<std::int64_t>> packed =
      Pack(bins, ledger.pools, ledger.left, budget);
  if (!packed) return false;
  for (std::size_t i = 0; i < allowed.size(); ++i) ledger.Give(problem, allowed[i], (*packed)[i]);
  return true;
}

}  // namespace

std::optional<std::vector<std::int64_t>> Share(const Problem& problem, const Members& allowed,
                                               const Members& needed, Fill fill, Budget& budget) {
  Ledger floors{std::vector<std::int64_t>(problem.items.size()), problem.caps, problem.total};
  for (const std::uint32_t item : allowed) floors.Give(problem, item, problem.items[item].least);
  for (const std::uint32_t item : needed) {
    if (floors.counts[item] == 0) floors.Give(problem, item, 1);
  }
  if (floors.left < 0 ||
      std::ranges::any_of(floors.pools, [](std::int64_t left) { return left < 0; })) {
    return std::nullopt;
  }
  Ledger filled = floors;
  (fill == Fill::kInOrder ? FillInOrder : FillByWeight)(problem, allowed, filled);
  if (filled.left == 0) return std::move(filled.counts);
  if (problem.tangled && FillExactly(problem, allowed, floors, budget))
    return std::move(floors.counts);
  return std::nullopt;
}

}  // namespace placement::repair
