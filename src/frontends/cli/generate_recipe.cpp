#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>
#include <utility>

#include "placement/document.hpp"
#include "placement/text.hpp"
#include "src/frontends/cli/generate.hpp"

namespace placement::cli {
namespace {

using generator::Recipe;
using generator::RequestMix;
using io::Quote;

constexpr int kMaxClusters = 100'000;
constexpr int kMaxNodes = 5'000'000;
constexpr int kMaxPodsPerNode = 100;
constexpr std::int64_t kMaxNodesAndPods = 25'000'000;
constexpr int kMaxWorkloads = 1'000'000;
constexpr int kMaxReplicas = 100'000;
constexpr int kMaxOdds = 1'000'000;

[[noreturn]] void Fail(std::string_view flag, std::string message) {
  throw io::InputError(Status::Invalid(std::string(flag), std::move(message)));
}

std::string_view Trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// "500000", "500,000", "500_000", "500k" or "0.5M". "500.000" and "1,5k" could mean two things.
std::optional<std::int64_t> ParseSize(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  std::string_view suffix;
  if (text.ends_with('k') || text.ends_with('K')) suffix = "k";
  if (text.ends_with('m') || text.ends_with('M')) suffix = "M";
  text.remove_suffix(suffix.size());
  std::string number;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::size_t group_end = std::min(text.find_first_not_of(kDigits, at + 1), text.size());
    if ((c == ',' || c == '_') && at > 0 && group_end == at + 4) continue;
    if (kDigits.find(c) == std::string_view::npos && (c != '.' || suffix.empty()))
      return std::nullopt;
    number += c;
  }
  const Result<Quantity> size = Quantity::Parse(number.append(suffix));
  if (!size.ok() || *size != Quantity::FromUnits(size->units())) return std::nullopt;
  return size->units();
}

int ReadSize(std::string_view flag, std::string_view text, int least, int most) {
  const std::optional<std::int64_t> size = ParseSize(Trim(text));
  if (!size || *size < least || *size > most) {
    Fail(flag, fmt::format("{} is not a whole number from {} to {}{}", Quote(text), least, most,
                           size ? "" : "; write it as 80, 2500, 2.5k or 1M"));
  }
  return static_cast<int>(*size);
}

std::uint64_t ReadSeed(std::string_view text) {
  std::uint64_t seed = 0;
  const char* end = text.data() + text.size();
  if (const auto [stop, error] = std::from_chars(text.data(), end, seed);
      error != std::errc{} || stop != end) {
    Fail("--seed", fmt::format("{} is not a whole number from 0 to 2^64 - 1", Quote(text)));
  }
  return seed;
}

void ReadReplicas(std::string_view text, RequestMix& mix) {
  const std::size_t dash = text.find('-');
  const std::string_view most = dash == std::string_view::npos ? text : text.substr(dash + 1);
  if (dash == 0 || most.empty()) {
    Fail("--replicas",
         fmt::format("{} is not a count or a range; write it as 5 or 3-40", Quote(text)));
  }
  mix.min_replicas = ReadSize("--replicas", text.substr(0, dash), 1, kMaxReplicas);
  mix.max_replicas = ReadSize("--replicas", most, mix.min_replicas, kMaxReplicas);
}

void ReadMix(std::string_view text, RequestMix& mix) {
  constexpr std::array<std::string_view, 4> kNames = {"dynamic", "aggregated", "duplicated",
                                                      "static"};
  std::array<std::optional<int>, kNames.size()> odds;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::string_view part = text.substr(begin, text.find(',', begin) - begin);
    begin += part.size() + 1;
    const std::size_t equals = part.find('=');
    const std::string_view name = Trim(part.substr(0, equals));
    const auto index = static_cast<std::size_t>(std::ranges::find(kNames, name) - kNames.begin());
    if (index == kNames.size()) {
      Fail("--mix", fmt::format("{} is not a division; {}", Quote(name), io::Advise(name, kNames)));
    }
    if (odds.at(index)) Fail("--mix", fmt::format("{} is given twice; keep one", name));
    odds.at(index) = equals == std::string_view::npos
                         ? 1
                         : ReadSize("--mix", part.substr(equals + 1), 0, kMaxOdds);
  }
  mix.dynamic_weight = odds[0].value_or(0);
  mix.aggregated = odds[1].value_or(0);
  mix.duplicated = odds[2].value_or(0);
  mix.static_weight = odds[3].value_or(0);
  if (mix.dynamic_weight + mix.aggregated + mix.duplicated + mix.static_weight == 0) {
    Fail("--mix", "all odds are 0; give at least one division odds above 0, as in dynamic=1");
  }
}

// A default yields to what was typed, so that any one flag works by itself.
void ReadFleetSize(const GenerateOptions& options, Recipe& recipe) {
  generator::GeneratorOptions& fleet = recipe.fleet;
  if (options.nodes) recipe.nodes = ReadSize("--nodes", *options.nodes, 0, kMaxNodes);
  if (options.regions) fleet.regions = ReadSize("--regions", *options.regions, 1, kMaxClusters);
  if (options.clusters) {
    fleet.clusters = ReadSize("--clusters", *options.clusters, 1, kMaxClusters);
  } else {
    if (recipe.nodes > 0) fleet.clusters = std::min(fleet.clusters, recipe.nodes);
    if (options.regions) fleet.clusters = std::max(fleet.clusters, fleet.regions);
  }
  if (!options.regions) fleet.regions = std::min(fleet.regions, fleet.clusters);
  if (!options.nodes) recipe.nodes = 20 * fleet.clusters;

  if (fleet.regions > fleet.clusters) {
    Fail("--regions", fmt::format("{} regions need at least as many clusters, not {}",
                                  fleet.regions, fleet.clusters));
  }
  if (recipe.nodes > 0 && recipe.nodes < fleet.clusters) {
    Fail("--nodes",
         fmt::format("is the total of all {0} clusters; give at least {0}, or 0 for summaries only",
                     fleet.clusters));
  }
  fleet.nodes_per_cluster = recipe.nodes / fleet.clusters;
  fleet.larger_clusters = recipe.nodes % fleet.clusters;
}

void ReadPods(const GenerateOptions& options, Recipe& recipe) {
  const int pods =
      ReadSize("--pods-per-node", options.pods_per_node.value_or("4"), 0, kMaxPodsPerNode);
  if (options.pods_per_node && pods > 0 && recipe.nodes == 0) {
    Fail("--pods-per-node", "needs nodes; leave it out, or give --nodes more than 0");
  }
  if (const auto objects = std::int64_t{recipe.nodes} * (1 + pods); objects > kMaxNodesAndPods) {
    Fail("--pods-per-node",
         fmt::format("that makes {} nodes and pods, and the most is {}; ask for fewer of either",
                     objects, kMaxNodesAndPods));
  }
  recipe.fleet.pods_per_node = pods;
}

}  // namespace

Result<Recipe> ReadRecipe(const GenerateOptions& options) {
  return io::CatchInputError([&] {
    Recipe recipe;
    if (options.folder.empty() || options.folder == "-")
      Fail("--output", "needs the name of a folder");
    if (options.seed) recipe.fleet.seed = ReadSeed(*options.seed);
    recipe.fleet.realistic = options.realistic;
    ReadFleetSize(options, recipe);
    ReadPods(options, recipe);
    recipe.bindings = ReadSize("--bindings", options.bindings.value_or("0"), 0, kMaxWorkloads);
    recipe.requests = ReadSize("--requests", options.requests.value_or("20"), 0, kMaxWorkloads);
    if (options.replicas) ReadReplicas(*options.replicas, recipe.fleet.mix);
    if (options.mix) ReadMix(*options.mix, recipe.fleet.mix);
    return recipe;
  });
}

}  // namespace placement::cli
