#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace placement {

// Where the manifests of one kind keep their counts and pod templates. A path has dots between its
// fields, as in "spec.workers.replicas".
struct WorkloadDescription {
  struct PodSet {
    std::string name;  // Of the pod set. In a list, its position is added.
    // A list or a map with one pod set for each entry. The paths below then start there.
    std::string each;
    std::string name_from;  // Where an entry has a name of its own.
    std::string replicas;   // Without a count, it has `default_replicas`.
    std::int32_t default_replicas = 1;
    std::string pod_template;
    bool optional = false;  // A manifest without that template has no such pods.
  };

  std::string api_version;  // Only its group is compared.
  std::string kind;
  std::vector<PodSet> pod_sets;  // None for a kind that holds a template but makes no pods.
  // Its one count can be shared between clusters. Any other workload goes to a cluster whole.
  bool divisible = false;
  std::string selector;  // Where it has the label selector of its pods.
};

}  // namespace placement
