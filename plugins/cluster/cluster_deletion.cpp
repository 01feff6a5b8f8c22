#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Leaves out clusters that are being deleted, current ones too.
class ClusterDeletion final : public ClusterFilter {
 public:
  void Filter(const Cycle& /*cycle*/, const ClusterBlock& clusters,
              Selection& selection) const override {
    selection.Drop(clusters.flags().deleting, {"being deleted"});
  }
};

}  // namespace

void RegisterClusterDeletion(Registry& registry) {
  registry.cluster["ClusterDeletion"] = FactoryOf<ClusterDeletion>();
}

}  // namespace placement
