#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

// Keeps to clusters that serve the workload's kind. Current clusters are exempt.
class ApiEnablement final : public ClusterFilter {
 public:
  explicit ApiEnablement(const ApiEnablementArgs& args) : args_(args) {}
  static Status Check(const ApiEnablementArgs& /*args*/) { return {}; }

  bool PreFilter(Cycle& cycle) const override {
    const ObjectRef& workload = cycle.request().workload;
    if (workload.api_version.empty()) return false;
    const Interner& interner = cycle.fleet().interner();
    cycle.state().Put(
        Wanted{interner.Intern(workload.kind), interner.Intern(workload.api_version)});
    return true;
  }

  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    const auto& [kind, version] = cycle.state().Get<Wanted>();
    RowMask serving = clusters.apis().Rows({kind, version}) | cycle.current(clusters.index());
    if (args_.unlisted_serves_all) serving |= ~clusters.flags().lists_apis;
    selection.Keep(serving, {"without the API ",
                             selection.explaining() ? version.text() + " " + kind.text() : ""});
  }

 private:
  struct Wanted {
    Symbol kind, version;
  };

  ApiEnablementArgs args_;
};

}  // namespace

void RegisterApiEnablement(Registry& registry) {
  registry.cluster["APIEnablement"] = FactoryOf<ApiEnablement, ApiEnablementArgs>();
}

}  // namespace placement
