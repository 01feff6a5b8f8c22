#include "builtin.hpp"
#include "cluster/spread_groups.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

// Leaves out clusters that lack a field, or a label, that the placement spreads by.
class SpreadConstraintFilter final : public ClusterFilter {
 public:
  explicit SpreadConstraintFilter(const SpreadConstraintArgs& args) : args_(args) {}
  static Status Check(const SpreadConstraintArgs& /*args*/) { return {}; }

  bool PreFilter(Cycle& cycle) const override {
    Keys keys;
    for (const SpreadConstraint& constraint : cycle.request().placement.spread_constraints) {
      const bool by_label = constraint.field == SpreadField::kLabel;
      if (constraint.field == SpreadField::kCluster || (by_label && !args_.requires_labels))
        continue;
      keys.all.emplace_back(cycle.fleet().interner().Intern(SpreadKey(constraint)), by_label);
    }
    if (keys.all.empty()) return false;
    cycle.state().Put(std::move(keys));
    return true;
  }

  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    for (const auto& [key, by_label] : cycle.state().Get<Keys>().all) {
      selection.Keep((by_label ? clusters.labels() : clusters.fields()).RowsWithKey(key),
                     {by_label ? "without the label " : "without a ", key.text()});
    }
  }

 private:
  struct Keys {
    std::vector<std::pair<Symbol, bool>> all;
  };

  SpreadConstraintArgs args_;
};

}  // namespace

void RegisterSpreadConstraint(Registry& registry) {
  registry.cluster["SpreadConstraint"] = FactoryOf<SpreadConstraintFilter, SpreadConstraintArgs>();
}

}  // namespace placement
