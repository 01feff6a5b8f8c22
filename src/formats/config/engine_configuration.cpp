#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"
#include "src/core/model/checks.hpp"
#include "src/formats/config/settings.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/descriptions.hpp"

namespace placement::io {
namespace {

// The architecture that one entry of an image index offers to nodes of `node_os`, or empty.
std::string_view ArchitectureOf(Value entry, std::string_view node_os) {
  if (entry.type() != Type::kObject) return entry.Required().Text();
  entry.CheckSpelling({"platform", "architecture", "annotations"});
  const Value annotations = entry["annotations"];
  const bool attestation = annotations["vnd.docker.reference.type"].present() ||
                           annotations["vnd.docker.reference.digest"].present();
  const Value platform = entry["platform"].present() ? entry["platform"] : entry;
  platform.CheckSpelling({"architecture", "os"});
  const std::string_view os = platform["os"].Text();
  const std::string_view architecture = platform["architecture"].Text();
  if (attestation || architecture == "unknown" || (!os.empty() && os != node_os)) return "";
  return architecture;
}

void AddImages(Value images, std::string_view node_os, Settings& settings) {
  for (const Value image : images.Members()) {
    settings.Claim(fmt::format("image {}", image.key()), image);
    std::set<std::string_view> architectures;
    for (const Value entry : image.Required().Items()) {
      architectures.insert(ArchitectureOf(entry, node_os));
    }
    architectures.erase("");
    settings.ArgsOf<NodeAffinityScoringArgs>(kArchitecturePlugin)
        .image_architectures[std::string(image.key())] = {architectures.begin(),
                                                          architectures.end()};
  }
}

std::vector<GrowthOptions::Expander> DecodeExpanders(Value list) {
  using Expander = GrowthOptions::Expander;
  std::vector<Expander> expanders;
  bool ended = false;
  for (const Value name : list.Items()) {
    const auto expander =
        name.OneOf<std::optional<Expander>>({{"cheapest", Expander::kCheapest},
                                             {"least-waste", Expander::kLeastWaste},
                                             {"most-pods", Expander::kMostPods},
                                             {"least-nodes", Expander::kLeastNodes},
                                             {"priority", Expander::kPriority},
                                             {"price", Expander::kPrice},
                                             {"random", std::nullopt}});
    if (ended) name.Fail("follows random, which leaves no choice to make; put random last");
    ended = !expander;  // Every chain ends in a reproducible tie-break.
    if (ended) continue;
    if (std::ranges::find(expanders, *expander) != expanders.end()) {
      name.Fail(fmt::format("{} is listed twice; keep one", Quote(name.Text())));
    }
    expanders.push_back(*expander);
  }
  return expanders;
}

std::int32_t DecodePriority(Value entry) {
  const std::string_view key = entry.key();
  std::int32_t priority = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), priority);
  if (error != std::errc() || end != key.data() + key.size()) {
    entry.Fail("is not a priority; map whole numbers to lists of patterns, as in 10: [spot]");
  }
  return priority;
}

void ApplyGrowth(Value growth, Settings& settings) {
  growth.CheckFields(
      {"enabled", "expanders", "priorities", "createGroups", "balanceSimilar", "balancingIgnores"});
  for (const Value field : growth.Members()) {
    if (field.present()) settings.Claim(fmt::format("growth {}", field.key()), field);
  }
  GrowthOptions& options = settings.result.profile.growth;
  options.enabled = growth["enabled"].Bool(options.enabled);
  options.create_groups = growth["createGroups"].Bool(options.create_groups);
  options.balance_similar = growth["balanceSimilar"].Bool(options.balance_similar);
  if (const Value list = growth["expanders"]; list.present())
    options.expanders = DecodeExpanders(list);
  if (const Value list = growth["balancingIgnores"]; list.present()) {
    options.balancing_ignores = list.Strings();
  }
  for (const Value entry : growth["priorities"].Members()) {
    const std::int32_t priority = DecodePriority(entry);
    settings.Claim(fmt::format("growth priority {}", priority), entry);
    // std::regex recurses on a pattern's every part.
    for (const Value pattern : entry.Items()) pattern.Check(checks::NotTooLong("", pattern.Text()));
    options.priorities[priority] = entry.Strings();
  }
}

}  // namespace

void ApplyEngineConfiguration(const Object& object, Settings& settings) {
  const Value root = object.root().Strict();
  root.CheckFields({"apiVersion", "kind", "metadata", "ties", "nodes", "searchBudget",
                    "clusterScorers", "plugins", "workloadKinds", "imageArchitectures", "nodeOs",
                    "overcommitment", "growth"});
  if (const Value ties = root["ties"]; ties.present()) {
    settings.Claim("ties", ties);
    settings.result.profile.ties =
        ties.OneOf<Ties>({{"karmada", Ties::kKarmada}, {"fair", Ties::kFair}});
  }
  if (const Value nodes = root["nodes"]; nodes.present()) {
    settings.Claim("nodes", nodes);
    settings.result.profile.nodes =
        nodes.OneOf<Nodes>({{"predicted", Nodes::kPredicted}, {"chosen", Nodes::kChosen}});
  }
  if (const Value budget = root["searchBudget"]; budget.present()) {
    settings.Claim("searchBudget", budget);
    settings.result.profile.search_budget =
        static_cast<std::int32_t>(budget.IntBetween(1, kMaxSearchBudget));
  }
  for (const Value scorer : root["clusterScorers"].Items()) ApplyClusterScorer(scorer, settings);
  for (const Value plugin : root["plugins"].Items()) ApplyPlugin(plugin, settings);
  for (const Value entry : root["workloadKinds"].Items()) {
    const WorkloadDescription& added =
        settings.result.registry.workload_kinds.emplace_back(DecodeWorkloadDescription(entry));
    settings.Claim(fmt::format("the description of {} of {}", added.kind, added.api_version),
                   entry);
  }
  ApplyGrowth(root["growth"], settings);
  AddImages(root["imageArchitectures"], root["nodeOs"].empty() ? "linux" : root["nodeOs"].Text(),
            settings);
  ApplyNodePluginArgs("NodeOvercommitment", root["overcommitment"], settings);
}

}  // namespace placement::io
