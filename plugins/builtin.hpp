#pragma once

#include "placement/registry.hpp"

// Each is defined beside its plugin.
namespace placement {

void RegisterApiEnablement(Registry& registry);
void RegisterBalancedAllocation(Registry& registry);
void RegisterClaimAdmission(Registry& registry);
void RegisterClusterAffinity(Registry& registry);
void RegisterClusterAllocation(Registry& registry);
void RegisterClusterDeletion(Registry& registry);
void RegisterClusterEviction(Registry& registry);
void RegisterClusterLabelValue(Registry& registry);
void RegisterClusterLocality(Registry& registry);
void RegisterClusterPrice(Registry& registry);
void RegisterClusterReady(Registry& registry);
void RegisterClusterTaintToleration(Registry& registry);
void RegisterCoscheduling(Registry& registry);
void RegisterDynamicResources(Registry& registry);
void RegisterGpuPacking(Registry& registry);
void RegisterImageLocality(Registry& registry);
void RegisterInterPodAffinity(Registry& registry);
void RegisterKarmadaDivision(Registry& registry);
void RegisterKarmadaRoom(Registry& registry);
void RegisterNodeAffinity(Registry& registry);
void RegisterNodeAffinityScoring(Registry& registry);
void RegisterNodeName(Registry& registry);
void RegisterNodeOvercommitment(Registry& registry);
void RegisterNodePorts(Registry& registry);
void RegisterNodeResourcesFit(Registry& registry);
void RegisterNodeTaintToleration(Registry& registry);
void RegisterNodeUnschedulable(Registry& registry);
void RegisterNodeVolumeLimits(Registry& registry);
void RegisterPodTopologySpread(Registry& registry);
void RegisterOverrides(Registry& registry);
void RegisterRevisionLabels(Registry& registry);
void RegisterInjectedContainers(Registry& registry);
void RegisterMemberAdmission(Registry& registry);
void RegisterPreferredArchitecture(Registry& registry);
void RegisterPreferredClusterAffinity(Registry& registry);
void RegisterRoom(Registry& registry);
void RegisterSoundPlacement(Registry& registry);
void RegisterSpreadConstraint(Registry& registry);
void RegisterSpreadSelection(Registry& registry);
void RegisterVolumeBinding(Registry& registry);
void RegisterVolumeRestrictions(Registry& registry);
void RegisterVolumeZone(Registry& registry);
void RegisterWorkloadAffinity(Registry& registry);

}  // namespace placement
