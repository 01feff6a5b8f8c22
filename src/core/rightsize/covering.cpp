#include "src/core/rightsize/covering.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "placement/detail/tableau.hpp"

namespace placement::rightsize {
namespace {

using Counts = std::vector<std::int64_t>;

constexpr double kTolerance = 1e-9;
constexpr double kEndless = std::numeric_limits<double>::infinity();

struct Branch {
  Counts least, most;
  double bound = 0;
};

// With every need scaled to 1.
Covering Normalized(const Covering& given) {
  Covering scaled;
  for (const Covering::Item& item : given.items) scaled.items.push_back({item.cost, item.most});
  for (std::size_t row = 0; row < given.needs.size(); ++row) {
    if (given.needs[row] <= 0) continue;
    scaled.needs.push_back(1);
    // One item can meet a need only once, and saying so tightens the relaxation.
    for (std::size_t i = 0; i < given.items.size(); ++i)
      scaled.items[i].supply.push_back(
          std::min(given.items[i].supply[row] / given.needs[row], 1.0));
  }
  return scaled;
}

// The dual simplex method, for fractional counts. Taking the least of everything is cheapest, so it
// starts there and mends one unmet need after another. The cost only rises, and is a lower bound at
// every step.
//
// A variable is an item's count above its least, or a need's surplus. One that reaches the top of
// its range is flipped, to count down from there.
class DualSimplex {
 public:
  DualSimplex(const Covering& problem, const Branch& branch)
      : tableau_(problem.items.size(), problem.needs.size()),
        ranges_(problem.items.size() + problem.needs.size(), kEndless),
        flipped_(ranges_.size()) {
    for (std::size_t row = 0; row < tableau_.rows.size(); ++row) {
      tableau_.rows[row].back() = row < tableau_.basic.size() ? -1 : 0;
      for (std::size_t i = 0; i < tableau_.width(); ++i) {
        const Covering::Item& item = problem.items[i];
        tableau_.rows[row][i] = row < tableau_.basic.size() ? -item.supply[row] : -item.cost;
        tableau_.rows[row].back() -= tableau_.rows[row][i] * static_cast<double>(branch.least[i]);
        ranges_[i] = static_cast<double>(branch.most[i] - branch.least[i]);
      }
    }
  }

  // Returns false if the needs cannot be met. Counts its work off `steps`.
  bool Solve(std::int64_t& steps) {
    for (std::size_t left = 20 * ranges_.size(); left > 0; --left) {
      steps -= static_cast<std::int64_t>(tableau_.rows.size() * (tableau_.width() + 8));
      const std::optional<std::size_t> row = MostViolated();
      if (!row) break;
      if (tableau_.rows[*row].back() > 0) Flip(*row);
      const std::optional<std::size_t> column = CheapestRemedy(*row);
      if (!column) return false;
      tableau_.Pivot(*row, *column);
    }
    return true;
  }

  [[nodiscard]] double cost() const { return tableau_.objective(); }

  // By item, above its least.
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> values = tableau_.values();
    for (std::size_t i = 0; i < tableau_.width(); ++i)
      values[i] = std::clamp(flipped_[i] ? ranges_[i] - values[i] : values[i], 0.0, ranges_[i]);
    return values;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> MostViolated() const {
    std::optional<std::size_t> worst;
    double most = kTolerance;
    for (std::size_t row = 0; row < tableau_.basic.size(); ++row) {
      const double value = tableau_.rows[row].back();
      const double violation = std::max(-value, value - ranges_[tableau_.basic[row]]);
      if (violation > most) worst = row;
      most = std::max(most, violation);
    }
    return worst;
  }

  void Flip(std::size_t row) {
    for (double& entry : tableau_.rows[row]) entry = -entry;
    tableau_.rows[row].back() += ranges_[tableau_.basic[row]];
    flipped_[tableau_.basic[row]] = !flipped_[tableau_.basic[row]];
  }

  [[nodiscard]] std::optional<std::size_t> CheapestRemedy(std::size_t row) const {
    std::optional<std::size_t> best;
    double least = kEndless;
    for (std::size_t column = 0; column < tableau_.width(); ++column) {
      if (tableau_.rows[row][column] >= -kTolerance || ranges_[tableau_.nonbasic[column]] == 0)
        continue;
      const double ratio = tableau_.rows.back()[column] / tableau_.rows[row][column];
      if (ratio < least) best = column;
      least = std::min(least, ratio);
    }
    return best;
  }

  detail::Tableau<double> tableau_;
  std::vector<double> ranges_;
  std::vector<bool> flipped_;
};

// Makes whole counts that meet the needs out of some that nearly do.
class Rounding {
 public:
  Rounding(const Covering& problem, const Counts& start)
      : items_(problem.items), counts_(start.size()), lacking_(problem.needs) {
    for (std::size_t i = 0; i < start.size(); ++i) Take(i, start[i]);
  }

  // Adds what mends most for its cost, and then drops what is spare. Returns whether that worked.
  bool Complete() {
    while (!AreMetWithout(std::nullopt)) {
      std::optional<std::size_t> best;
      double least = kEndless;
      for (std::size_t i = 0; i < items_.size(); ++i) {
        const double help = counts_[i] < items_[i].most ? HelpOf(i) : 0;
        if (help <= 0 || items_[i].cost / help >= least) continue;
        best = i;
        least = items_[i].cost / help;
      }
      if (!best) return false;
      Take(*best, 1);
    }
    while (DropDearest()) {
    }
    return true;
  }

  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] double cost() const { return cost_; }

 private:
  void Take(std::size_t item, std::int64_t count) {
    counts_[item] += count;
    cost_ += items_[item].cost * static_cast<double>(count);
    for (std::size_t row = 0; row < lacking_.size(); ++row)
      lacking_[row] -= items_[item].supply[row] * static_cast<double>(count);
  }

  [[nodiscard]] double HelpOf(std::size_t item) const {
    double help = 0;
    for (std::size_t row = 0; row < lacking_.size(); ++row) {
      if (lacking_[row] > kTolerance)
        help += std::min(items_[item].supply[row] / lacking_[row], 1.0);
    }
    return help;
  }

  [[nodiscard]] bool AreMetWithout(std::optional<std::size_t> item) const {
    for (std::size_t row = 0; row < lacking_.size(); ++row) {
      if (lacking_[row] + (item ? items_[*item].supply[row] : 0) > kTolerance) return false;
    }
    return true;
  }

  bool DropDearest() {
    std::optional<std::size_t> dearest;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (counts_[i] > 0 && items_[i].cost > (dearest ? items_[*dearest].cost : 0) &&
          AreMetWithout(i))
        dearest = i;
    }
    if (dearest) Take(*dearest, -1);
    return dearest.has_value();
  }

  const std::vector<Covering::Item>& items_;
  Counts counts_;
  std::vector<double> lacking_;  // By need. It is negative where there is a surplus.
  double cost_ = 0;
};

}  // namespace

// The branch with the lowest bound is always next, so that bound holds for all.
Cover SolveCovering(const Covering& given, std::int64_t steps) {
  const Covering problem = Normalized(given);
  std::vector<Branch> open = {{Counts(problem.items.size())}};
  for (const Covering::Item& item : problem.items) open.front().most.push_back(item.most);
  Cover cover;
  double best = kEndless;
  do {
    std::ranges::pop_heap(open, std::greater<>(), &Branch::bound);
    Branch branch = std::move(open.back());
    open.pop_back();
    DualSimplex relaxed(problem, branch);
    if (!relaxed.Solve(steps) || relaxed.cost() >= best) continue;
    const std::vector<double> values = relaxed.values();
    Counts whole = branch.least;
    std::optional<std::size_t> split;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double below = std::floor(values[i] + 1e-7);
      whole[i] += static_cast<std::int64_t>(below);
      if (values[i] - below > 1e-7 &&
          (!split || problem.items[i].cost > problem.items[*split].cost))
        split = i;
    }
    if (Rounding rounded(problem, whole);
        rounded.Complete() && rounded.cost() < best - kTolerance) {
      best = rounded.cost();
      cover.counts = rounded.counts();
    }
    if (!split) continue;
    branch.bound = relaxed.cost();
    open.emplace_back(branch).most[*split] = whole[*split];
    std::ranges::push_heap(open, std::greater<>(), &Branch::bound);
    open.emplace_back(std::move(branch)).least[*split] = whole[*split] + 1;
    std::ranges::push_heap(open, std::greater<>(), &Branch::bound);
  } while (!open.empty() && open.front().bound < best - kTolerance && steps > 0);
  cover.lower_bound = open.empty() ? best : std::min(best, open.front().bound);
  return cover;
}

}  // namespace placement::rightsize
