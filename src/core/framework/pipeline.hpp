#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "placement/cache.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/profile.hpp"
#include "placement/registry.hpp"

namespace placement {

class Binder;
class Expanders;
class Permitter;
class Reserver;

// What a plugin threw, or the contract that it broke, with the plugin's name.
class PluginError : public std::runtime_error {
 public:
  PluginError(const std::string& plugin, const std::string& what)
      : std::runtime_error("plugin " + plugin + " failed: " + what) {}

  // REQUIRES: an exception is being handled.
  [[noreturn]] static void RethrowFrom(const std::string& plugin);

  [[nodiscard]] Failure failure() const { return {reason_, what()}; }

 protected:
  PluginError(FailureReason reason, const std::string& message)
      : std::runtime_error(message), reason_(reason) {}

 private:
  FailureReason reason_ = FailureReason::kPluginError;
};

class ExtenderError : public PluginError {
 public:
  ExtenderError(const std::string& extender, const std::string& what)
      : PluginError(FailureReason::kExtenderError, "extender " + extender + " failed: " + what) {}
};

// Says whose fault an exception is: a plugin's, the deadline's, or else the engine's own.
[[nodiscard]] Failure FailureOf(const std::exception& error);
Status StatusOf(const std::exception& error);

// A plugin at one extension point.
template <typename Point>
struct Stage {
  std::string name;
  const Point* plugin = nullptr;
  std::int32_t weight = 1;

  // Calls one of the plugin's methods; whatever that throws becomes a PluginError.
  template <typename Method, typename... Args>
  decltype(auto) Call(Method method, Args&&... args) const {
    try {
      return (plugin->*method)(std::forward<Args>(args)...);
    } catch (...) {
      PluginError::RethrowFrom(name);
    }
  }
};

// A profile with its plugins made. One that serves several points is made once.
struct Pipeline {
  static Result<Pipeline> Create(const Profile& given, const Registry& registry);

  // Whether shares are checked against nodes and mended. Growth and preemption build on that.
  [[nodiscard]] bool repairs() const { return repairer.plugin != nullptr; }
  [[nodiscard]] bool grows() const { return expanders != nullptr; }

  // Fails unless a cache with these options keeps everything that the plugins read.
  Status CheckCache(const CacheOptions& given) const;

  CacheOptions cache_options;
  std::vector<std::shared_ptr<const Plugin>> owned;
  std::vector<Stage<Plugin>> all;

  std::vector<Stage<Rewriter>> rewriters;
  std::vector<Stage<PodRewriter>> pod_rewriters;
  std::vector<Stage<ClusterFilter>> cluster_filters;
  Stage<RoomEstimator> room;
  std::vector<Stage<ClusterScorer>> cluster_scorers;
  Stage<ClusterSelector> selector;
  Stage<ReplicaDivider> divider;
  Stage<PlacementRepairer> repairer;  // Its plugin may be null.
  Stage<PlacementRepairer> judge;     // Likewise.
  bool guards_running = false;
  Ties ties = Ties::kKarmada;
  bool chooses_nodes = false;
  std::int32_t search_budget = 1;
  std::shared_ptr<const Expanders> expanders;  // Null if the profile does not grow.
  std::vector<Stage<NodeFilter>> node_filters;
  std::vector<Stage<NodeScorer>> node_scorers;
  std::vector<std::shared_ptr<const Extender>> extenders;  // In calling order.
  std::vector<Stage<NodeFilter>> extender_filters;
  std::vector<Stage<NodeScorer>> extender_scorers;
  std::vector<Stage<Reserver>> reservers;
  std::vector<Stage<Permitter>> permitters;
  std::vector<Stage<Binder>> binders;
};

}  // namespace placement
