#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "placement/cache.hpp"
#include "placement/decision.hpp"
#include "placement/engine.hpp"

namespace placement::testing {

// An engine with its cache. A refused profile or change throws std::invalid_argument.
class Fixture {
 public:
  explicit Fixture(const Profile& profile, const ChangeBatch& changes = {});
  explicit Fixture(const EngineOptions& options, const ChangeBatch& changes = {});

  void Apply(const ChangeBatch& changes);

  // Both decide on the latest snapshot.
  [[nodiscard]] Decision Decide(const Request& request, const DecideOptions& options = {}) const;
  [[nodiscard]] Decision Explain(const Request& request) const;

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] Cache& cache() { return cache_; }
  [[nodiscard]] Snapshot GetSnapshot() const { return cache_.GetSnapshot(); }

 private:
  Engine engine_;
  Cache cache_;
};

// Returns a factory, for a Registry, that hands out `plugin` itself. A test can thus set the plugin
// up and look at it later.
PluginFactory FactoryReturning(std::shared_ptr<const Plugin> plugin);

// Each cluster's replicas, as "a:2 b:3", or the failure's reason, as "NoClusterFit".
std::string Shares(const Decision& decision);        // In name order.
std::string RankedShares(const Decision& decision);  // In rank order.
// The replicas added to each node, as "n2:1 n1:3" in order of first choice, or the failure's
// reason.
std::string NodeShares(const Decision& decision);

// These need DecideOptions::explain, and throw std::out_of_range for what is not in the
// explanation.
const ClusterExplanation& ExplanationOf(const Decision& decision, std::string_view cluster);
const Assessment& AssessmentOf(const Decision& decision, std::string_view cluster,
                               std::string_view node);
// The cluster's room, or -1 if it was rejected or its room is unlimited.
std::int64_t RoomOf(const Decision& decision, std::string_view cluster);

}  // namespace placement::testing
