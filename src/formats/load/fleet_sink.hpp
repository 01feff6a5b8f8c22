// The fleet while it is being read. load_fleet.cpp runs the passes over it.

#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>
#include "placement/io.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/load/clouds.hpp"
#include "src/formats/load/definitions.hpp"
#include "src/formats/load/owners.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/stream/spool.hpp"
#include "src/formats/workloads/interpreter.hpp"

namespace placement::io {

// What the notes are made from.
struct Tally {
  std::size_t objects = 0;
  KindCounts skipped;
  std::size_t nodes_without_slots = 0;
  std::size_t pods_of_unknown_class = 0;

  void Add(const Tally& other) {
    objects += other.objects;
    skipped.Add(other.skipped);
    nodes_without_slots += other.nodes_without_slots;
    pods_of_unknown_class += other.pods_of_unknown_class;
  }
};

// What is kept beside the cache: by each worker for its batch, and then for the whole fleet.
struct Gathered {
  std::vector<PriorityClass> priority_classes;
  std::vector<ListedKind> listed;  // The cluster is empty where the file names none.
  std::vector<NamespacedPodGroup> pod_groups;
  CloudObjects clouds;

  bool has_workloads = false;  // A Pod does not tell: it may be a member's that waits for a node.
  Tally tally;
  bool has_bindings = false;
  bool has_ownerless = false;  // Some object may need Fleet::OnlyCluster.
  std::set<std::uint32_t> files_of_ownerless_nodes;

  void Append(Gathered&& later) {
    std::ranges::move(later.priority_classes, std::back_inserter(priority_classes));
    std::ranges::move(later.pod_groups, std::back_inserter(pod_groups));
    std::ranges::move(later.listed, std::back_inserter(listed));
    clouds.Append(std::move(later.clouds));

    has_workloads = has_workloads || later.has_workloads;
    tally.Add(later.tally);
    has_bindings = has_bindings || later.has_bindings;
    has_ownerless = has_ownerless || later.has_ownerless;
    files_of_ownerless_nodes.merge(later.files_of_ownerless_nodes);
  }
};

// All that has been committed.
struct Fleet {
  Fleet(Cache& into, std::span<const File> from) : cache(into), files(from) {}

  Cache& cache;
  std::span<const File> files;
  const KindTable kinds{cache.options()};
  Definitions definitions{files};
  std::set<std::string> cluster_objects;
  std::set<std::string> named_clusters;
  Gathered gathered;

  // Members that name no owner wait here until all Cluster objects have been seen. So do pods that
  // need a PriorityClass.
  Spool ownerless;
  Spool workloads;
  Spool bindings;  // Read last.
  bool clusters_known = false;
  // These three are set once clusters_known.
  PriorityClasses known_classes;
  bool has_bindings = false;
  bool has_workloads = false;
  // There is no control plane, so a workload that names no owner runs in the cluster "default".
  bool has_default_cluster = false;
  std::optional<Interpreter>
      interpreter;  // Likewise. It gets the workloads before the bindings' turn.

  // In an update, the changes wait here until all have been read.
  std::optional<ChangeBatch> held_back;
  Snapshot before;

  // The owner of a member that names none. REQUIRES: clusters_known, after which the set is fixed.
  [[nodiscard]] std::string_view OnlyCluster(const Object& object) const {
    return OnlyOwner(object, cluster_objects);
  }

  Status Apply(ChangeBatch& changes) {
    if (!held_back) return cache.Apply(changes);
    std::ranges::move(changes, std::back_inserter(*held_back));
    return {};
  }
};

// Decodes one batch of objects after another, and commits each to `fleet`.
[[nodiscard]] std::unique_ptr<Sink> MakeFleetSink(Fleet& fleet);

}  // namespace placement::io
