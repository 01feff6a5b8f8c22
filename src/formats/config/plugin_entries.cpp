// The entries of an EngineConfiguration that switch plugins on and off, and give them arguments.

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin_args.hpp"
#include "src/formats/config/settings.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {

namespace {

PreferredClusterAffinityArgs::Term DecodePreference(Value term) {
  term.CheckFields({"weight", "preference"});
  return {.weight = term["weight"].Int32(1),
          .preference = DecodeClusterAffinity(term["preference"].Required())};
}

std::any DecodeScorerArgs(std::string_view scorer, Value args) {
  if (scorer == "LeastAllocated" || scorer == "MostAllocated") {
    args.CheckFields({"resources"});
    return ClusterAllocationArgs{.resources = args["resources"].List(DecodeResourceWeight)};
  }
  if (scorer == "PreferredClusterAffinity") {
    args.CheckFields({"terms"});
    return PreferredClusterAffinityArgs{.terms = args["terms"].Required().List(DecodePreference)};
  }
  if (scorer == "ClusterLabelValue") {
    args.CheckFields({"label", "prefer"});
    return ClusterLabelValueArgs{
        .label = args["label"].Required().String(),
        .prefer_lower = args["prefer"].OneOf<bool>({{"Higher", false}, {"Lower", true}}, false)};
  }
  if (!args.empty()) args.Fail(fmt::format("{} takes no arguments from a file", scorer));
  return {};
}

void ApplyClusterPluginArgs(const std::string& name, Value args, Settings& settings) {
  const auto own = settings.registry.arguments.find(name);
  std::any decoded =
      own != settings.registry.arguments.end() ? own->second(args) : DecodeScorerArgs(name, args);
  if (decoded.has_value()) settings.result.profile.args[name] = std::move(decoded);
}

// A plugin that cannot be made without arguments is given the benefit of the doubt.
std::vector<std::string_view> ScorerNames(const Registry& registry) {
  std::vector<std::string_view> names;
  for (const auto& [name, factory] : registry.cluster) {
    const auto plugin = factory({});
    if (!plugin.ok() || dynamic_cast<const ClusterScorer*>(plugin->get()) != nullptr) {
      names.push_back(name);
    }
  }
  return names;
}

// Switches one plugin on or off at each extension point that it implements.
class PluginSwitch {
 public:
  // `plugin` is null to switch it off.
  PluginSwitch(Value entry, const Plugin* plugin)
      : entry_(entry), name_(entry["name"].String()), plugin_(plugin) {}

  template <typename Point>
  void In(std::vector<std::string>& names, bool first = false) const {
    if (plugin_ == nullptr) std::erase(names, name_);
    if (Is<Point>() && std::ranges::count(names, name_) == 0)
      names.insert(first ? names.begin() : names.end(), name_);
  }

  template <typename Point>
  void In(std::vector<WeightedPlugin>& scorers) const {
    auto same = std::ranges::find(scorers, name_, &WeightedPlugin::name);
    if (plugin_ == nullptr && same != scorers.end()) scorers.erase(same);
    const Value weight = entry_["weight"];
    if (plugin_ != nullptr && !Is<Point>() && weight.present())
      weight.Fail(name_ + " is not a scorer, so it has no weight");
    if (!Is<Point>()) return;
    if (same == scorers.end()) same = scorers.insert(same, {name_});
    if (weight.present())
      same->weight = static_cast<std::int32_t>(weight.IntBetween(1, kMaxPluginWeight));
  }

  // For a point that has exactly one plugin.
  template <typename Point>
  void In(std::string& only) const {
    if (plugin_ == nullptr && only == name_)
      entry_["enabled"].Fail(
          fmt::format("{} cannot be switched off; switch on another plugin in its place", name_));
    if (Is<Point>()) only = name_;
  }

 private:
  template <typename Point>
  [[nodiscard]] bool Is() const {
    return dynamic_cast<const Point*>(plugin_) != nullptr;
  }

  Value entry_;
  std::string name_;
  const Plugin* plugin_;
};

// Null if the entry switches the plugin off.
std::shared_ptr<const Plugin> MakeIfEnabled(Value entry, bool of_clusters, Settings& settings) {
  if (!entry["enabled"].Bool(true)) return nullptr;
  const std::string name = entry["name"].String();
  (of_clusters ? ApplyClusterPluginArgs(name, entry["args"], settings)
               : ApplyNodePluginArgs(name, entry["args"], settings));
  const auto& all_args = settings.result.profile.args;
  const auto args = all_args.find(name);
  const auto made = (of_clusters ? settings.registry.cluster : settings.registry.node)
                        .at(name)(args == all_args.end() ? std::any() : args->second);
  ThrowIfError(made.status().In("plugin " + name));
  return *made;
}

bool IsOfClusters(Value entry, const Registry& registry) {
  const std::string_view name = entry["name"].Required().Text();
  const bool cluster = registry.cluster.contains(name);
  const bool node = registry.node.contains(name);
  if (!cluster && !node) {
    std::vector<std::string_view> known;
    for (const auto* level : {&registry.cluster, &registry.node})
      std::ranges::copy(std::views::keys(*level), std::back_inserter(known));
    entry["name"].Fail(fmt::format("there is no plugin {}; {}", Quote(name), Advise(name, known)));
  }
  const Value level = entry["level"];
  if (cluster && node && !level.present())
    entry.Fail(fmt::format(
        "both clusters and nodes have a plugin {}; add level: Cluster or level: Node", name));
  const bool of_clusters = level.OneOf<bool>({{"Cluster", true}, {"Node", false}}, cluster);
  if (!(of_clusters ? cluster : node))
    level.Fail(fmt::format("there is no plugin {} at this level", name));
  return of_clusters;
}

}  // namespace

void ApplyClusterScorer(Value entry, Settings& settings) {
  entry.CheckFields({"name", "weight", "args", "enabled"});
  const std::string name = entry["name"].Required().String();
  const std::vector<std::string_view> known = ScorerNames(settings.registry);
  if (std::ranges::find(known, name) == known.end())
    entry["name"].Fail(
        fmt::format("there is no cluster scorer {}; {}", Quote(name), Advise(name, known)));
  settings.Claim("cluster scorer " + name, entry["name"]);
  const std::shared_ptr<const Plugin> plugin = MakeIfEnabled(entry, true, settings);
  if (plugin != nullptr && dynamic_cast<const ClusterScorer*>(plugin.get()) == nullptr)
    entry["name"].Fail(name + " is not a cluster scorer; list it under plugins");
  PluginSwitch(entry, plugin.get()).In<ClusterScorer>(settings.result.profile.cluster_scorers);
}

void ApplyPlugin(Value entry, Settings& settings) {
  entry.CheckFields({"name", "level", "weight", "args", "enabled"});
  const bool of_clusters = IsOfClusters(entry, settings.registry);
  settings.Claim(
      fmt::format("{} plugin {}", of_clusters ? "cluster" : "node", entry["name"].Text()),
      entry["name"]);
  const std::shared_ptr<const Plugin> plugin = MakeIfEnabled(entry, of_clusters, settings);
  const PluginSwitch set(entry, plugin.get());
  Profile& profile = settings.result.profile;
  if (of_clusters) {
    set.In<Rewriter>(profile.rewriters);
    set.In<PodRewriter>(profile.pod_rewriters);
    set.In<ClusterFilter>(profile.cluster_filters);
    set.In<RoomEstimator>(profile.room);
    set.In<ClusterScorer>(profile.cluster_scorers);
    set.In<ClusterSelector>(profile.selector);
    set.In<ReplicaDivider>(profile.divider);
    set.In<PlacementRepairer>(profile.repairer);
  } else {
    set.In<NodeFilter>(profile.node_filters);
    set.In<NodeScorer>(profile.node_scorers);
    set.In<Reserver>(profile.reservers);
    set.In<Permitter>(profile.permitters);
    set.In<Binder>(profile.binders, /*first=*/true);  // The default binder takes everything.
  }
}

}  // namespace placement::io
