#include <utility>
#include "placement/plugin_args.hpp"
#include "placement/profile.hpp"

namespace placement {

Profile DefaultProfile() {
  return {
      .rewriters = {"NodeAffinityScoring"},
      .pod_rewriters = {"Overrides", "RevisionLabels", "InjectedContainers", "MemberAdmission",
                        "ClaimAdmission"},
      .cluster_filters = {"ClusterDeletion", "APIEnablement", "TaintToleration", "ClusterReady",
                          "ClusterAffinity", "SpreadConstraint", "ClusterEviction",
                          "WorkloadAffinity", "WorkloadAntiAffinity"},
      .room = "Room",
      .cluster_scorers = {{"ClusterLocality"}, {"PreferredArchitecture"}},
      .selector = "SpreadSelection",
      .divider = "KarmadaDivision",
      .repairer = "SoundPlacement",
      .node_filters = {"NodeUnschedulable", "NodeName", "TaintToleration", "NodeAffinity",
                       "NodePorts", "NodeResourcesFit", "VolumeRestrictions", "NodeVolumeLimits",
                       "VolumeBinding", "VolumeZone", "PodTopologySpread", "InterPodAffinity",
                       "DynamicResources", "NodeOvercommitment"},
      .node_scorers = {{"TaintToleration", 3},
                       {"NodeAffinity", 2},
                       {"NodeResourcesFit", 1},
                       {"PodTopologySpread", 2},
                       {"InterPodAffinity", 2},
                       {"DynamicResources", 2},
                       {"NodeResourcesBalancedAllocation", 1},
                       {"ImageLocality", 1}},
      .reservers = {"Coscheduling"},
      .permitters = {"Coscheduling"},
  };
}

Profile KarmadaProfile() {
  Profile profile = DefaultProfile();
  std::erase(profile.cluster_filters, "ClusterReady");
  profile.pod_rewriters.clear();
  profile.room = "KarmadaRoom";
  profile.cluster_scorers = {{"ClusterLocality"}};
  profile.selector = "KarmadaSelection";
  profile.judge = std::exchange(profile.repairer, "");
  profile.guards_running = false;
  profile.ties = Ties::kKarmada;
  profile.args["APIEnablement"] = ApiEnablementArgs{.unlisted_serves_all = false};
  profile.args["SpreadConstraint"] = SpreadConstraintArgs{.requires_labels = false};
  return profile;
}

}  // namespace placement
