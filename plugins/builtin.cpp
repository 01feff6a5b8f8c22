#include "builtin.hpp"

namespace placement {

Registry BuiltInPlugins() {
  Registry registry;
  RegisterApiEnablement(registry);
  RegisterBalancedAllocation(registry);
  RegisterClaimAdmission(registry);
  RegisterClusterAffinity(registry);
  RegisterClusterAllocation(registry);
  RegisterClusterDeletion(registry);
  RegisterClusterEviction(registry);
  RegisterClusterLabelValue(registry);
  RegisterClusterLocality(registry);
  RegisterClusterPrice(registry);
  RegisterClusterReady(registry);
  RegisterClusterTaintToleration(registry);
  RegisterCoscheduling(registry);
  RegisterDynamicResources(registry);
  RegisterGpuPacking(registry);
  RegisterImageLocality(registry);
  RegisterInterPodAffinity(registry);
  RegisterKarmadaDivision(registry);
  RegisterKarmadaRoom(registry);
  RegisterNodeAffinity(registry);
  RegisterNodeAffinityScoring(registry);
  RegisterNodeName(registry);
  RegisterNodeOvercommitment(registry);
  RegisterNodePorts(registry);
  RegisterNodeResourcesFit(registry);
  RegisterNodeTaintToleration(registry);
  RegisterNodeUnschedulable(registry);
  RegisterNodeVolumeLimits(registry);
  RegisterPodTopologySpread(registry);
  RegisterOverrides(registry);
  RegisterRevisionLabels(registry);
  RegisterInjectedContainers(registry);
  RegisterMemberAdmission(registry);
  RegisterPreferredArchitecture(registry);
  RegisterPreferredClusterAffinity(registry);
  RegisterRoom(registry);
  RegisterSoundPlacement(registry);
  RegisterSpreadConstraint(registry);
  RegisterSpreadSelection(registry);
  RegisterVolumeBinding(registry);
  RegisterVolumeRestrictions(registry);
  RegisterVolumeZone(registry);
  RegisterWorkloadAffinity(registry);
  return registry;
}

}  // namespace placement
