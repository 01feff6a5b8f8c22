#include "devices/gpu_waste.hpp"

#include <algorithm>

namespace placement {
namespace {

// Stranded GPUs stay so, and count double. A node that is broken up still serves most tasks.
constexpr float kStrandedWeight = 2;
constexpr float kBrokenWeight = 0.2F;
// For each free GPU. Of nodes that are otherwise equal, the fullest goes first.
constexpr float kFreeWeight = 0.004F;
// A rest is taken to get the best of this many tasks, if one of them fits.
constexpr float kTasksAhead = 16;

constexpr float kGpusPerUnit = 1.0F / NodeDevices::kWhole;

float PartOf(std::int64_t part, std::int64_t whole) {
  return static_cast<float>(part) / static_cast<float>(std::max<std::int64_t>(whole, 1));
}

}  // namespace

// NOLINTNEXTLINE(*-member-init): the loop fills both.
GpuWaste::Above::Above(const RatioMix& mix, std::int64_t taken) {
  const float per_unit = PartOf(1, taken);
  std::int64_t sum = 0;
  std::int64_t scaled = 0;
  for (std::size_t bucket = RatioMix::kBuckets; bucket-- > 0;) {
    gpu[bucket] = static_cast<float>(sum += mix.gpu[bucket]) * per_unit;
    gpu_per_ratio[bucket] = static_cast<float>(scaled += mix.gpu_per_ratio[bucket]) *
                            (per_unit / float{RatioMix::kScale});
  }
}

// The mean, over the tasks, of the GPUs that stay free if only such tasks come to the node.
float GpuWaste::Above::Stranded(float gpus, float free) const {
  const std::size_t bucket = RatioMix::BucketOf(free / gpus);
  return gpus * gpu[bucket] - free * gpu_per_ratio[bucket];
}

GpuWaste::GpuWaste(const GpuCensus& census)
    : by_cpu_(census.by_cpu, census.taken), by_memory_(census.by_memory, census.taken) {
  FindRests(census);
  FindScarcity(census);
  for (const auto& [count, amount] : census.by_count) {
    for (std::size_t unused = 0; unused <= kMostUnused; ++unused)
      broken_[unused] += PartOf(amount, census.taken) *
                         static_cast<float>(unused % static_cast<std::size_t>(count));
  }
}

// From the smallest rest up: a rest ends as whatever the share that fills it best leaves.
void GpuWaste::FindRests(const GpuCensus& census) {
  constexpr std::int32_t kPerLevel = NodeDevices::kWhole / kLevels;
  std::int64_t all = 0;
  for (const auto& each : census.shares) all += each.second;
  boost::container::small_vector<std::pair<std::size_t, float>, 32> sizes;  // With their chances.
  for (const auto& [share, count] : census.shares) {
    const auto size = static_cast<std::size_t>(std::max((share + kPerLevel - 1) / kPerLevel, 1));
    if (sizes.empty() || sizes.back().first != size) sizes.emplace_back(size, 0);
    sizes.back().second += kTasksAhead * PartOf(count, all);
  }
  boost::container::small_vector<std::pair<float, float>, 32> outcomes;
  for (std::size_t level = 1; level < kLevels; ++level) {
    outcomes.clear();
    for (const auto& [size, chance] : sizes) {
      if (size > level) break;
      outcomes.emplace_back(rest_[level - size], chance);
    }
    float unfilled = 1;
    while (unfilled > 0 && !outcomes.empty()) {
      const auto best = std::ranges::min_element(outcomes, {}, &std::pair<float, float>::first);
      const float chance = std::min(unfilled, best->second);
      rest_[level] += chance * best->first;
      unfilled -= chance;
      *best = outcomes.back();
      outcomes.pop_back();
    }
    rest_[level] += unfilled * static_cast<float>(level) / kLevels;
  }
}

// The chance that a task which insists on a GPU's model will want it before the cluster is full.
void GpuWaste::FindScarcity(const GpuCensus& census) {
  scarcity_.resize(census.models.size());
  std::int64_t all_free = 0;
  for (const GpuCensus::Model& model : census.models) all_free += model.free;
  for (const auto& [names, amount] : census.by_models) {
    boost::container::small_vector<std::size_t, 8> among;
    std::int64_t free = 0;
    for (std::size_t model = 0; model < census.models.size(); ++model) {
      if (std::ranges::find(names, census.models[model].name) == names.end()) continue;
      among.push_back(model);
      free += census.models[model].free;
    }
    for (const std::size_t model : among)
      scarcity_[model] =
          std::min(1.0F, scarcity_[model] + PartOf(amount, census.taken) * PartOf(all_free, free));
  }
}

float GpuWaste::Stranded(float gpus, Others free) const {
  if (gpus <= 0) return 0;
  return std::max({0.0F, by_cpu_.Stranded(gpus, free.cpu), by_memory_.Stranded(gpus, free.memory)});
}

float GpuWaste::CostOf(const GpuCensus::Node& node, const DeviceFit& fit, Others free,
                       Others wanted) const {
  const auto rest = [&](std::int32_t left) {
    return rest_[static_cast<std::size_t>(left * kLevels / NodeDevices::kWhole)];
  };
  const auto broken = [&](std::int32_t unused) {
    return broken_[std::min(static_cast<std::size_t>(unused), kMostUnused)];
  };
  const float before = static_cast<float>(node.free) * kGpusPerUnit;
  const float after = static_cast<float>(node.free - fit.taken) * kGpusPerUnit;
  const float stranded = Stranded(after, {free.cpu - wanted.cpu, free.memory - wanted.memory}) -
                         Stranded(before, free);
  return rest(fit.after) - rest(fit.before) + kStrandedWeight * stranded +
         kBrokenWeight * (broken(node.unused - fit.opened) - broken(node.unused)) +
         scarcity_[node.model] * (before - after) + (fit.taken > 0 ? kFreeWeight * before : 0);
}

}  // namespace placement
