#include "src/core/framework/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "cache/columns/resident.hpp"
#include "placement/deadline.hpp"
#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin_args.hpp"
#include "src/core/framework/extender_stages.hpp"
#include "src/core/model/checks.hpp"

namespace placement {
namespace {

// A node's total shares 31 bits with the rank of its name.
constexpr std::int64_t kMaxTotalWeight = 80'000;

using Factories = decltype(Registry::cluster);

class Builder {
 public:
  Builder(const Profile& profile, Pipeline& pipeline) : profile_(profile), pipeline_(pipeline) {}

  template <typename Point>
  Status One(const Factories& level, std::string_view point, const std::string& name,
             Stage<Point>& stage) {
    const Result<const Plugin*> plugin = Make(level, name);
    if (!plugin.ok()) return plugin.status();
    stage.name = name;
    stage.plugin = dynamic_cast<const Point*>(*plugin);
    if (stage.plugin != nullptr) return {};
    return Status::Invalid("", fmt::format("plugin {:?} is not a {}", name, point));
  }

  template <typename Point, typename Entry>
  Status Each(const Factories& level, std::string_view point, const std::vector<Entry>& entries,
              std::vector<Stage<Point>>& stages) {
    std::int64_t total_weight = 0;
    for (const Entry& entry : entries) {
      const WeightedPlugin wanted{entry};
      if (std::ranges::count(stages, wanted.name, &Stage<Point>::name) > 0) {
        return Status::Invalid(
            "", fmt::format("plugin {:?} is listed twice as a {}", wanted.name, point));
      }
      Stage<Point>& stage = stages.emplace_back();
      PLACEMENT_RETURN_IF_ERROR(One(level, point, wanted.name, stage));
      PLACEMENT_RETURN_IF_ERROR(checks::InRange("weight", wanted.weight, 1, kMaxPluginWeight)
                                    .In("plugin " + wanted.name));
      stage.weight = wanted.weight;
      total_weight += wanted.weight;
    }
    return checks::InRange("the sum of the weights", total_weight, 0, kMaxTotalWeight);
  }

 private:
  Result<const Plugin*> Make(const Factories& level, const std::string& name) {
    const auto factory = level.find(name);
    if (factory == level.end()) {
      return Status::Invalid("", fmt::format("there is no plugin {:?}; at this level there are {}",
                                             name, fmt::join(std::views::keys(level), ", ")));
    }
    const Plugin*& made = made_[&factory->second];
    if (made != nullptr) return made;
    const auto args = profile_.args.find(name);
    Result<std::shared_ptr<const Plugin>> plugin =
        factory->second(args != profile_.args.end() ? args->second : std::any());
    if (!plugin.ok()) return plugin.status().In("plugin " + name);
    made = pipeline_.owned.emplace_back(*std::move(plugin)).get();
    pipeline_.all.push_back({name, made});
    return made;
  }

  const Profile& profile_;
  Pipeline& pipeline_;
  std::map<const PluginFactory*, const Plugin*> made_;
};

// What extenders manage for themselves joins what NodeResourcesFit already ignores.
Profile WithIgnoredResources(Profile profile) {
  for (const std::shared_ptr<const Extender>& extender : profile.extenders) {
    if (extender == nullptr || extender->traits().ignored_resources.empty()) continue;
    std::any& stored =
        profile.args.try_emplace("NodeResourcesFit", NodeResourcesFitArgs()).first->second;
    if (auto* args = std::any_cast<NodeResourcesFitArgs>(&stored)) {
      std::ranges::copy(extender->traits().ignored_resources,
                        std::back_inserter(args->ignored_resources));
    }
  }
  return profile;
}

Status AddExtenders(const Profile& profile, Pipeline& pipeline) {
  pipeline.extenders = profile.extenders;
  if (std::ranges::count(pipeline.extenders, nullptr) > 0)
    return Status::Invalid("extenders", "has a null entry");
  std::ranges::stable_partition(pipeline.extenders,
                                [](const auto& each) { return !each->traits().ignorable; });
  int binders = 0;
  std::int64_t total_weight = 0;
  for (const Stage<NodeScorer>& stage : pipeline.node_scorers) total_weight += stage.weight;
  for (const std::shared_ptr<const Extender>& extender : pipeline.extenders) {
    const Extender::Traits& traits = extender->traits();
    if (traits.binds && ++binders > 1)
      return Status::Invalid("extenders", "only one extender may bind");
    if (traits.filters) {
      const std::shared_ptr<const NodeFilter> filter = MakeExtenderFilter(extender);
      pipeline.owned.push_back(filter);
      pipeline.extender_filters.push_back({traits.name, filter.get()});
    }
    if (!traits.prioritizes) continue;
    PLACEMENT_RETURN_IF_ERROR(checks::InRange("weight", traits.weight, 1, kMaxPluginWeight)
                                  .In("extender " + traits.name));
    const std::shared_ptr<const NodeScorer> scorer = MakeExtenderScorer(extender);
    pipeline.owned.push_back(scorer);
    pipeline.extender_scorers.push_back({traits.name, scorer.get(), traits.weight});
    total_weight += traits.weight;
  }
  return checks::InRange("the sum of the weights", total_weight, 0, kMaxTotalWeight);
}

}  // namespace

void PluginError::RethrowFrom(const std::string& plugin) {
  try {
    throw;
  } catch (const PluginError&) {
    throw;  // From a plugin that this one ran.
  } catch (const DeadlineExceeded&) {
    throw;
  } catch (const std::exception& error) {
    throw PluginError(plugin, error.what());
  } catch (...) {
    throw PluginError(plugin, "it threw something that is not a std::exception");
  }
}

Failure FailureOf(const std::exception& error) {
  if (const auto* plugin = dynamic_cast<const PluginError*>(&error)) return plugin->failure();
  if (dynamic_cast<const detail::ExtensionError*>(&error) != nullptr)
    return {FailureReason::kPluginError, error.what()};
  if (dynamic_cast<const DeadlineExceeded*>(&error) != nullptr)
    return {FailureReason::kDeadlineExceeded, error.what()};
  return {FailureReason::kInternalError, std::string("the engine failed: ") + error.what()};
}

Status StatusOf(const std::exception& error) {
  const Failure failure = FailureOf(error);
  const bool internal = failure.reason == FailureReason::kInternalError;
  return Status::Of(internal ? Status::Code::kInternal : Status::Code::kFailed, failure.message);
}

Status Pipeline::CheckCache(const CacheOptions& given) const {
  const auto lacks = [](const std::string& what) {
    return Status::Invalid(
        "", "the cache lacks " + what + "; make it with the engine's cache_options()");
  };
  for (const auto& column : cache_options.columns) {
    const auto is_same = [&](const auto& each) {
      return each == column || each->name() == column->name();
    };
    if (std::ranges::none_of(given.columns, is_same))
      return lacks(fmt::format("the column {:?}", column->name()));
  }
  for (const KindDefinition& each : cache_options.kinds) {
    if (std::ranges::count(given.kinds, each.kind, &KindDefinition::kind) == 0)
      return lacks(fmt::format("the kind {}", each.kind.name));
  }
  if (given.allocators.size() < cache_options.allocators.size())
    return lacks("an allocator that a plugin needs");
  if (given.node_rewriters.size() < cache_options.node_rewriters.size())
    return lacks("a node rewriter that a plugin needs");
  return {};
}

Result<Pipeline> Pipeline::Create(const Profile& given, const Registry& registry) {
  const Profile profile = WithIgnoredResources(given);
  const Factories& cluster = registry.cluster;
  const Factories& node = registry.node;
  for (const auto& entry : profile.args) {
    if (cluster.contains(entry.first) || node.contains(entry.first)) continue;
    return Status::Invalid(
        "", fmt::format("there are arguments for {:?}, but no such plugin", entry.first));
  }
  if (profile.nodes == Nodes::kChosen && profile.repairer.empty()) {
    return Status::Invalid("nodes",
                           "is set to \"chosen\", but this profile does not check that replicas "
                           "fit on nodes; use the default profile, or leave it out");
  }
  const std::string& judge = profile.judge.empty() ? profile.repairer : profile.judge;
  Pipeline out{.guards_running = profile.guards_running && !profile.repairer.empty(),
               .ties = profile.ties,
               .chooses_nodes = profile.nodes == Nodes::kChosen,
               .search_budget = profile.search_budget};
  Builder build(profile, out);
  for (const Status& status : {
           build.Each(cluster, "rewriter", profile.rewriters, out.rewriters),
           build.Each(cluster, "pod rewriter", profile.pod_rewriters, out.pod_rewriters),
           build.Each(cluster, "cluster filter", profile.cluster_filters, out.cluster_filters),
           build.One(cluster, "room estimator", profile.room, out.room),
           build.Each(cluster, "cluster scorer", profile.cluster_scorers, out.cluster_scorers),
           build.One(cluster, "selector", profile.selector, out.selector),
           build.One(cluster, "divider", profile.divider, out.divider),
           profile.repairer.empty()
               ? Status()
               : build.One(cluster, "repairer", profile.repairer, out.repairer),
           judge.empty() ? Status() : build.One(cluster, "repairer", judge, out.judge),
           build.Each(node, "node filter", profile.node_filters, out.node_filters),
           build.Each(node, "node scorer", profile.node_scorers, out.node_scorers),
           build.Each(node, "reserver", profile.reservers, out.reservers),
           build.Each(node, "permitter", profile.permitters, out.permitters),
           build.Each(node, "binder", profile.binders, out.binders),
           AddExtenders(profile, out),
       }) {
    if (!status.ok()) return status;
  }
  for (const KindDefinition& each : registry.kinds) {
    if (each.decode && !each.resource.empty() && !each.api_version.empty() &&
        std::ranges::count(registry.kinds, each.kind, &KindDefinition::kind) == 1)
      continue;
    return Status::Invalid(
        "kinds",
        fmt::format("{} must be defined once, with an apiVersion, a resource and a decoder",
                    each.kind.name));
  }
  out.cache_options = {.kinds = registry.kinds,
                       .exported_annotations = registry.exported_annotations,
                       .workload_kinds = registry.workload_kinds,
                       .price_tables = registry.price_tables};
  for (const Stage<Plugin>& stage : out.all) stage.plugin->ExtendCache(out.cache_options);
  return out;
}

}  // namespace placement
