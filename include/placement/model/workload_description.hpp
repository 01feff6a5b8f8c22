#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace placement {

// Where the manifests of one kind keep their counts and pod templates. A path has dots between its
// fields, as in "spec.workers.replicas".
struct WorkloadDescription {
  // One kind of pod that the workload makes, such as its workers.
  struct PodSet {
    std::string name;  // The pod set's name. With a list in `each`, the entry's position is added.
    // The path of a list or a map that has one pod set for each entry. If it is set, the paths
    // below are relative to an entry.
    std::string each;
    std::string name_from;  // The path of an entry's own name, if entries have one.
    std::string replicas;   // The path of the count. Without a count, `default_replicas` applies.
    std::int32_t default_replicas = 1;
    std::string pod_template;
    bool optional = false;  // A manifest without that template has no such pods.
  };

  std::string api_version;  // Only its group is compared.
  std::string kind;
  std::vector<PodSet> pod_sets;  // None for a kind that holds a template but makes no pods.
  // Whether the replicas can be divided among clusters, which needs a single pod set. Any other
  // workload goes to a cluster whole.
  bool divisible = false;
  std::string selector;  // The path of the label selector of the workload's pods.
};

}  // namespace placement
