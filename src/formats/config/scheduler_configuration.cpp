#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "src/formats/config/settings.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

using PluginList = std::vector<WeightedPlugin>;

// Stock plugins whose work the engine does anyway, or that have no say in where a pod goes.
constexpr std::array<std::string_view, 3> kImplied = {"PrioritySort", "DefaultBinder",
                                                      "DefaultPreemption"};
// Stock plugins, past and present, that the engine lacks.
constexpr std::array<std::string_view, 8> kLacking = {
    "AzureDiskLimits", "CinderLimits",         "EBSLimits",       "GCEPDLimits",
    "GangScheduling",  "NodeDeclaredFeatures", "SchedulingGates", "SelectorSpread"};
// Their users list them at many points. Here the engine does the work of those that they lack.
constexpr std::array<std::string_view, 3> kAtManyPoints = {"Coscheduling", "DynamicResources",
                                                           "VolumeBinding"};

bool Has(Names names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool Has(const PluginList& plugins, std::string_view name) {
  return std::ranges::find(plugins, name, &WeightedPlugin::name) != plugins.end();
}

// The plugins of one extension point that the engine has.
struct PluginSet {
  PluginList enabled;
  PluginList disabled;

  [[nodiscard]] bool Disables(std::string_view name) const {
    return Has(disabled, "*") || Has(disabled, name);
  }
};

class ProfileReader {
 public:
  ProfileReader(Value profile, Settings& settings) : profile_(profile), settings_(settings) {}

  void Read() {
    for (const Value entry : profile_["pluginConfig"].Items()) {
      entry.CheckFields({"name", "args"});
      if (IsOurs(entry["name"], true)) {
        ApplyNodePluginArgs(entry["name"].Text(), entry["args"], settings_);
      }
    }
    const Value plugins = profile_["plugins"];
    plugins.CheckFields({"multiPoint", "preEnqueue", "queueSort", "preFilter", "filter",
                         "postFilter", "preScore", "score", "reserve", "permit", "preBind", "bind",
                         "postBind"});
    everywhere_ = ReadSet(plugins["multiPoint"]);

    Profile& profile = settings_.result.profile;
    const PluginList filters = Merge<NodeFilter>(Unweighted(profile.node_filters), "filter");
    profile.node_filters = NamesOf(filters);
    profile.node_scorers = Merge<NodeScorer>(profile.node_scorers, "score");
    profile.reservers = NamesOf(Merge<Reserver>(Unweighted(profile.reservers), "reserve"));
    profile.permitters = NamesOf(Merge<Permitter>(Unweighted(profile.permitters), "permit"));
    profile.binders = NamesOf(MergeBinders(Unweighted(profile.binders)));
    CheckPreparation("preFilter", "filter", filters);
    CheckPreparation("preScore", "score", profile.node_scorers);
    for (const std::string_view point : {"preEnqueue", "queueSort", "postFilter"}) {
      for (const WeightedPlugin& plugin : ReadSet(plugins[point]).enabled) {
        if (Has(kAtManyPoints, plugin.name)) continue;
        plugins[point].Fail(fmt::format("{} is not a {} plugin", plugin.name, point));
      }
    }
    if (!lacking_.empty()) {
      Warn(fmt::format("the engine lacks these plugins, so their rules are not checked: {}",
                       fmt::join(lacking_, ", ")));
    }
  }

 private:
  static PluginList Unweighted(const std::vector<std::string>& names) {
    PluginList plugins;
    plugins.reserve(names.size());
    for (const std::string& name : names) plugins.push_back({.name = name});
    return plugins;
  }

  static std::vector<std::string> NamesOf(const PluginList& plugins) {
    std::vector<std::string> names;
    names.reserve(plugins.size());
    for (const WeightedPlugin& plugin : plugins) names.push_back(plugin.name);
    return names;
  }

  void Warn(std::string warning) { settings_.result.warnings.push_back(std::move(warning)); }

  // False for a stock plugin that the registry does not have. Any other name is refused.
  bool IsOurs(Value value, bool wanted) {
    const std::string_view name = value.Required().Text();
    if (settings_.registry.node.contains(name)) return true;
    if (Has(kLacking, name)) {
      if (wanted) lacking_.emplace(name);
    } else if (!Has(kImplied, name)) {
      std::vector<std::string_view> known;
      known.reserve(settings_.registry.node.size());
      for (const auto& entry : settings_.registry.node) known.push_back(entry.first);
      const std::string_view stock = Nearest(name, kLacking);
      value.Fail(fmt::format("there is no plugin {}; {}", Quote(name),
                             stock.empty() ? Advise(name, known) : Advise(name, kLacking)));
    }
    return false;
  }

  PluginList ReadList(Value list, bool wanted) {
    PluginList plugins;
    for (const Value entry : list.Items()) {
      entry.CheckFields({"name", "weight"});
      const Value name = entry["name"];
      if ((wanted || name.Text() != "*") && !IsOurs(name, wanted)) continue;
      if (wanted && Has(plugins, name.Text())) name.Fail("is enabled twice; keep one");
      plugins.push_back({.name = name.String(), .weight = DecodeWeight(entry["weight"])});
    }
    return plugins;
  }

  PluginSet ReadSet(Value set) {
    set.CheckFields({"enabled", "disabled"});
    return {.enabled = ReadList(set["enabled"], true),
            .disabled = ReadList(set["disabled"], false)};
  }

  template <typename Point>
  [[nodiscard]] bool Implements(const std::string& name) const {
    const auto& all_args = settings_.result.profile.args;
    const auto args = all_args.find(name);
    const auto plugin =
        settings_.registry.node.at(name)(args == all_args.end() ? std::any() : args->second);
    profile_["pluginConfig"].Check(plugin.status().Under(name));
    return dynamic_cast<const Point*>(plugin->get()) != nullptr;
  }

  // kube-scheduler's rules. multiPoint edits the defaults in place. Then come the plugins that the
  // point itself enables again, the rest of multiPoint's, and the point's new ones.
  template <typename Point>
  PluginList Merge(PluginList common, std::string_view point) {
    std::erase_if(common, [&](const auto& plugin) { return everywhere_.Disables(plugin.name); });
    for (const WeightedPlugin& plugin : everywhere_.enabled) {
      if (!Implements<Point>(plugin.name)) continue;
      const auto same = std::ranges::find(common, plugin.name, &WeightedPlugin::name);
      if (same == common.end()) {
        common.push_back(plugin);
      } else {
        *same = plugin;
      }
    }
    const Value value = profile_["plugins"][point];
    const PluginSet own = ReadSet(value);
    std::erase_if(common, [&](const auto& plugin) { return own.Disables(plugin.name); });

    PluginList merged;
    PluginList added;
    for (const WeightedPlugin& plugin : own.enabled) {
      if (!Implements<Point>(plugin.name)) {
        // The engine itself reserves whatever a plugin counts on nodes.
        if (point == "reserve" || Has(kAtManyPoints, plugin.name)) continue;
        value.Fail(fmt::format("{} is not a {} plugin", plugin.name, point));
      }
      (Has(common, plugin.name) ? merged : added).push_back(plugin);
    }
    std::erase_if(common, [&](const auto& plugin) { return Has(own.enabled, plugin.name); });
    merged.insert(merged.end(), common.begin(), common.end());
    merged.insert(merged.end(), added.begin(), added.end());
    return merged;
  }

  // A binder runs at all three of its points if any of them keeps it.
  PluginList MergeBinders(const PluginList& defaults) {
    constexpr std::array<std::string_view, 3> kPoints = {"bind", "preBind", "postBind"};
    PluginList binders;
    for (const std::string_view point : kPoints) {
      for (const WeightedPlugin& plugin : Merge<Binder>(defaults, point)) {
        if (!Has(binders, plugin.name)) binders.push_back(plugin);
      }
    }
    for (const std::string_view point : kPoints) CheckPreparation(point, "multiPoint", binders);
    return binders;
  }

  // Here a plugin prepares whenever it runs, so these points have no list of their own.
  void CheckPreparation(std::string_view point, std::string_view main_point,
                        const PluginList& running) {
    const PluginSet set = ReadSet(profile_["plugins"][point]);
    std::vector<std::string_view> still_running;
    for (const WeightedPlugin& plugin : running) {
      if (set.Disables(plugin.name) && !Has(set.enabled, plugin.name)) {
        still_running.push_back(plugin.name);
      }
    }
    if (still_running.empty()) return;
    Warn(fmt::format("disabled under {} but not under {}, so still in use: {}", point, main_point,
                     fmt::join(still_running, ", ")));
  }

  Value profile_;
  Settings& settings_;
  PluginSet everywhere_;
  std::set<std::string> lacking_;
};

std::string_view NameOf(Value profile) {
  const std::string_view name = profile["schedulerName"].Text();
  return name.empty() ? "default-scheduler" : name;
}

Value ChooseProfile(Value list, std::vector<std::string>& warnings) {
  const std::vector<Value> profiles = list.List([](Value profile) { return profile; });
  if (profiles.size() == 1) return profiles.front();
  if (std::ranges::count(profiles, "default-scheduler", NameOf) != 1) {
    list.Fail("of several profiles, exactly one must be default-scheduler: that one is used");
  }
  warnings.push_back(
      fmt::format("of the {} scheduler profiles, only default-scheduler is used", profiles.size()));
  return *std::ranges::find(profiles, "default-scheduler", NameOf);
}

bool SamplesNodes(Value holder) {
  const Value percentage = holder["percentageOfNodesToScore"];
  return percentage.present() && percentage.Int32() != 100;
}

}  // namespace

void ApplySchedulerConfiguration(const Object& object, Settings& settings) {
  const Value root = object.root();
  root.CheckSpelling({"profiles", "extenders", "percentageOfNodesToScore"});
  settings.Claim("scheduler", root);
  std::vector<std::string>& warnings = settings.result.warnings;
  bool samples = SamplesNodes(root);
  if (!root["profiles"].empty()) {
    const Value profile = ChooseProfile(root["profiles"].Strict(), warnings);
    profile.CheckFields({"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
    settings.result.scheduler_name = NameOf(profile);
    samples = samples || SamplesNodes(profile);
    ProfileReader(profile, settings).Read();
  }
  if (samples) warnings.emplace_back("percentageOfNodesToScore is ignored: every node is scored");
  ApplyExtenders(root["extenders"].Strict(), settings);
}

}  // namespace placement::io
