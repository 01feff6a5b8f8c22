#include "src/core/engine/remedies/expanders.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>
#include <tuple>
#include <vector>

namespace placement {
namespace {

using Expander = GrowthOptions::Expander;

double Waste(const Option& option) {
  const auto unused = [](double pods, double nodes) { return nodes > 0 ? 1 - pods / nodes : 0; };
  return unused(option.pod_cpu, option.node_cpu) + unused(option.pod_memory, option.node_memory);
}

// The price of the nodes over that of the pods, marked up for nodes of a size that does not suit
// the cluster's, the less so the more of them there are.
double PriceScore(const Option& option) {
  if (!option.price) return HUGE_VAL;
  double preferred_cores = 1;
  for (const std::size_t size : {2U, 6U, 20U, 60U, 200U}) {
    if (option.cluster_nodes > size) preferred_cores *= 2;
  }
  const auto nodes = static_cast<double>(option.nodes);
  const double cores = std::max(option.node_cpu / nodes, 0.001);
  const double unfitness = std::max(preferred_cores / cores, cores / preferred_cores);
  const double markup =
      option.has_gpus ? 1000 : 1 + (unfitness - 1) * (1 - std::tanh((nodes - 1) / 15));
  // Where pods have no price, each counts as one.
  const double worth = option.pod_price + option.small_pod_price;
  return markup * (*option.price + option.small_pod_price) /
         (worth > 0 ? worth : static_cast<double>(option.replicas));
}

// The lowest is best.
double Cost(Expander expander, const Option& option) {
  switch (expander) {
    case Expander::kCheapest:
      return option.price ? *option.price / static_cast<double>(option.replicas) : HUGE_VAL;
    case Expander::kLeastWaste:
      return Waste(option);
    case Expander::kMostPods:
      return -static_cast<double>(option.replicas);
    case Expander::kLeastNodes:
      return static_cast<double>(option.nodes);
    case Expander::kPriority:
      return option.priority ? -static_cast<double>(*option.priority) : HUGE_VAL;
    case Expander::kPrice:
      break;
  }
  return PriceScore(option);
}

// Without backtracking, which takes for ever on "(a*)*b", and so without back-references. Cluster
// Autoscaler's patterns have none either.
#ifdef __GLIBCXX__
constexpr auto kPatternSyntax = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto kPatternSyntax = std::regex::ECMAScript;
#endif

class Chain final : public Expanders {
 public:
  // Throws std::regex_error.
  explicit Chain(GrowthOptions options) : options_(std::move(options)), chain_(options_.expanders) {
    chain_.insert(chain_.end(), {Expander::kCheapest, Expander::kLeastWaste});
    for (const auto& [priority, patterns] : options_.priorities) {
      for (const std::string& pattern : patterns)
        patterns_.emplace(patterns_.begin(), priority, std::regex(pattern, kPatternSyntax));
    }
  }

  [[nodiscard]] const GrowthOptions& options() const override { return options_; }

  [[nodiscard]] std::optional<std::int32_t> PriorityOf(std::string_view group) const override {
    for (const auto& [priority, pattern] : patterns_) {
      if (std::regex_search(group.begin(), group.end(), pattern)) return priority;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t Choose(std::span<const Option> options) const override {
    std::vector<std::size_t> left(options.size());
    std::iota(left.begin(), left.end(), 0);
    if (std::ranges::any_of(options, &Option::exists))
      std::erase_if(left, [&](std::size_t i) { return !options[i].exists; });
    for (const Expander expander : chain_) {
      double best = HUGE_VAL;
      for (const std::size_t i : left) best = std::min(best, Cost(expander, options[i]));
      // Prices that are equal on paper may differ in their last bits.
      const double bar = best + 1e-9 * std::max(std::abs(best), 1e-3);
      std::erase_if(left, [&](std::size_t i) { return Cost(expander, options[i]) > bar; });
    }
    return std::ranges::min(
        left, {}, [&](std::size_t i) { return std::tie(options[i].cluster, options[i].group); });
  }

 private:
  GrowthOptions options_;
  std::vector<Expander> chain_;
  std::vector<std::pair<std::int32_t, std::regex>> patterns_;  // The highest first.
};

}  // namespace

Option& Option::operator+=(const Option& other) {
  if (nodes == 0) return *this = other;
  nodes += other.nodes;
  replicas += other.replicas;
  price = price && other.price ? std::optional(*price + *other.price) : std::nullopt;
  node_cpu += other.node_cpu;
  node_memory += other.node_memory;
  pod_cpu += other.pod_cpu;
  pod_memory += other.pod_memory;
  pod_price += other.pod_price;
  has_gpus = has_gpus || other.has_gpus;
  exists = exists && other.exists;
  return *this;
}

Result<std::shared_ptr<const Expanders>> Expanders::Create(const GrowthOptions& options) {
  for (const Expander expander : options.expanders) {
    if (std::ranges::count(options.expanders, expander) > 1)
      return Status::Invalid("growth.expanders", "lists an expander twice; keep one");
  }
  try {
    return std::shared_ptr<const Expanders>(std::make_shared<const Chain>(options));
  } catch (const std::regex_error& error) {
    return Status::Invalid("growth.priorities",
                           std::string("has a pattern that cannot be read: ") + error.what());
  }
}

}  // namespace placement
