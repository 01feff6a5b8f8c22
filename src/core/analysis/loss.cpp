#include "src/core/analysis/loss.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace placement::whatif {
namespace {

constexpr std::array<std::string_view, 4> kFieldNames = {"cluster", "region", "zone", "provider"};

// Of a long list, the part where `name` would be.
std::string ListNear(const ClustersByValue& groups, const std::string& name) {
  constexpr std::ptrdiff_t kMostListed = 40;
  const std::ptrdiff_t count = std::min(std::ssize(groups), kMostListed);
  const std::ptrdiff_t middle = std::distance(groups.begin(), groups.lower_bound(name));
  auto entry = std::next(groups.begin(), std::clamp(middle - count / 2, std::ptrdiff_t{0},
                                                    std::ssize(groups) - count));
  std::string text;
  for (std::ptrdiff_t i = 0; i < count; ++i, ++entry) text += (i == 0 ? "" : ", ") + entry->first;
  if (count < std::ssize(groups)) text += fmt::format(" and {} more", std::ssize(groups) - count);
  return text;
}

Status NoSuch(const Snapshot& snapshot, const Loss& loss, const ClustersByValue& groups) {
  std::string message =
      fmt::format("there is no {} {:?} to lose; the fleet has {}", NameOf(loss.field), loss.name,
                  groups.empty() ? "none" : ListNear(groups, loss.name));
  for (std::size_t other = 0; other < kFieldNames.size(); ++other) {
    if (GroupClusters(snapshot, static_cast<Loss::Field>(other)).contains(loss.name))
      message += fmt::format("; did you mean {}={}?", kFieldNames[other], loss.name);
  }
  return Status::Invalid("", std::move(message));
}

}  // namespace

std::string_view NameOf(Loss::Field field) { return kFieldNames[static_cast<std::size_t>(field)]; }

std::vector<std::string> ValuesOf(const Cluster& cluster, Loss::Field field) {
  std::vector<std::string> values = field == Loss::Field::kZone      ? cluster.zones
                                    : field == Loss::Field::kCluster ? std::vector{cluster.name}
                                    : field == Loss::Field::kRegion  ? std::vector{cluster.region}
                                                                    : std::vector{cluster.provider};
  std::erase(values, "");
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

ClustersByValue GroupClusters(const Snapshot& snapshot, Loss::Field field) {
  ClustersByValue groups;
  for (const ClusterInfo& cluster : snapshot.Clusters()) {
    for (const std::string& value : ValuesOf(cluster.object(), field))
      groups[value].push_back(cluster.name());
  }
  return groups;
}

Result<std::vector<std::string>> ResolveLosses(const Snapshot& snapshot,
                                               std::span<const Loss> losses) {
  std::map<Loss::Field, ClustersByValue> by_field;
  std::set<std::string> lost;
  for (const Loss& loss : losses) {
    const auto [entry, is_new] = by_field.try_emplace(loss.field);
    if (is_new) entry->second = GroupClusters(snapshot, loss.field);
    const auto group = entry->second.find(loss.name);
    if (group == entry->second.end()) return NoSuch(snapshot, loss, entry->second);
    lost.insert(group->second.begin(), group->second.end());
  }
  return std::vector(lost.begin(), lost.end());
}

}  // namespace placement::whatif

namespace placement {

Result<Loss::Field> ParseLossField(std::string_view text) {
  const auto* const found = std::ranges::find(whatif::kFieldNames, text);
  if (found != whatif::kFieldNames.end())
    return static_cast<Loss::Field>(found - whatif::kFieldNames.begin());
  return Status::Invalid(
      "", fmt::format("{:?} cannot be lost; use cluster, region, zone or provider", text));
}

Result<Loss> ParseLoss(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return Loss{.name = std::string(text)};
  const Result<Loss::Field> field = ParseLossField(text.substr(0, equals));
  if (!field.ok()) return field.status();
  return Loss{*field, std::string(text.substr(equals + 1))};
}

}  // namespace placement
