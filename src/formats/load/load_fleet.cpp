#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <memory>
#include <set>
#include <unordered_map>
#include <utility>
#include <variant>

#include "cache/cache_impl.hpp"
#include "cache/deletions.hpp"
#include "placement/document.hpp"
#include "placement/io.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/mistyped.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/kinds/priority_classes.hpp"
#include "src/formats/load/clouds.hpp"
#include "src/formats/load/definitions.hpp"
#include "src/formats/load/owners.hpp"
#include "src/formats/load/update_fleet.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/stream/spool.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/request.hpp"
#include "src/formats/workloads/workloads.hpp"

namespace placement {
namespace io {
namespace {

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

using Workloads = std::unordered_map<Identity, StoredObject, Identity::Hash>;

// What is kept beside the cache: by each worker for its batch, and then for the whole fleet.
struct Gathered {
  std::vector<PriorityClass> priority_classes;
  std::vector<ListedKind> listed;  // The cluster is empty where the file names none.
  std::vector<NamespacedPodGroup> pod_groups;
  CloudObjects clouds;
  Workloads workloads;         // Those of the control plane.
  bool has_workloads = false;  // A Pod does not tell: it may be a member's that waits for a node.
  Tally tally;
  bool has_bindings = false;
  bool has_ownerless = false;  // Some object may need Fleet::OnlyCluster.

  void Append(Gathered&& later) {
    std::ranges::move(later.priority_classes, std::back_inserter(priority_classes));
    std::ranges::move(later.pod_groups, std::back_inserter(pod_groups));
    std::ranges::move(later.listed, std::back_inserter(listed));
    clouds.Append(std::move(later.clouds));
    workloads.merge(later.workloads);
    has_workloads = has_workloads || later.has_workloads;
    tally.Add(later.tally);
    has_bindings = has_bindings || later.has_bindings;
    has_ownerless = has_ownerless || later.has_ownerless;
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
  Workloads bindable;  // Set once the bindings' turn has come.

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

// The API server writes the number into every pod that it admits, so these are rare.
bool NeedsPriorityClass(const Object& object) {
  if (!object.Is("", "Pod")) return false;
  const Value spec = object.spec();
  return !spec["priorityClassName"].empty() && !spec["priority"].present();
}

// The name in an error about a change that has left its tree behind.
std::string DescribeChange(const Change& change) {
  if (const auto* it = std::get_if<Request>(&change))
    return "the binding of " + Describe(it->workload);
  const auto [kind, cluster, space, name] = detail::DeletionOf(change).value_or(Deletion());
  if (kind == ObjectKind::kCluster) return "Cluster " + cluster;
  const ObjectRef ref{.kind = std::string(kind.name), .namespace_name = space, .name = name};
  return Describe(ref) + (cluster.empty() ? "" : " of cluster " + cluster);
}

Identity IdentifyWorkload(std::string_view kind, std::string_view space, std::string_view name) {
  return Identify({"Workload", kind, space, name});
}

class FleetSink final : public Sink {
 public:
  explicit FleetSink(Fleet& fleet) : fleet_(fleet) {}

  void Clear() override {
    spent_.clear();
    spent_.swap(changes_);
    defined_.clear();
    aside_.clear();
    cluster_objects_.clear();
    owners_.clear();
    ownerless_.Clear();
    workloads_.Clear();
    bindings_.Clear();
    gathered_ = {};
  }

  void Decode(const Object& object, Position position) override {
    // Freed one at a time, an object's memory serves the next from the allocator's fastest cache.
    if (!spent_.empty()) spent_.pop_back();
    if (!fleet_.clusters_known) ++gathered_.tally.objects;
    if (IsPriorityClass(object)) {
      AddPriorityClass(object, position);
    } else if (const KindDefinition* kind = fleet_.kinds.Find(object)) {
      AddMember(*kind, object, position);
    } else if (IsCluster(object)) {
      changes_.emplace_back(DecodeCluster(object));
      Define(Identify({"Cluster", cluster_objects_.emplace_back(object.Name())}), position);
    } else if (IsBinding(object)) {
      AddBinding(object, position);
    } else if (IsPodGroup(object)) {
      gathered_.pod_groups.push_back(DecodePodGroup(object));
      const std::string_view owner = NamedOwner(object, fleet_.files[position.file]);
      DefineAside(Identify({"PodGroup", owner, object.Namespace(), object.Name()}), position,
                  Describe(object));
    } else if (gathered_.clouds.Keep(object, position)) {
      gathered_.has_ownerless = true;
    } else if (IsControlPlaneWorkload(object) &&
               NamedOwner(object, fleet_.files[position.file]).empty()) {
      AddWorkload(object, position);
    } else {
      CheckNotMistyped(object, fleet_.kinds);
      gathered_.tally.skipped.Add(object.api_version(), object.kind());
    }
  }

  void NoteEmptyList(const ListType& list, Position position) override {
    if (!list.kind.ends_with("List")) return;
    const KindDefinition* kind =
        fleet_.kinds.Find(std::string_view(list.kind).substr(0, list.kind.size() - 4));
    if (kind != nullptr && IsStored(kind->kind) && !kind->kind.in_control_plane)
      gathered_.listed.push_back(
          {fleet_.files[position.file].cluster, std::string(kind->kind.name)});
  }

  void Commit() override {
    for (const Defined& each : defined_) fleet_.definitions.Prefetch(each.identity);
    for (const Defined& each : defined_) {
      const auto first = fleet_.definitions.Add(each.identity, each.position);
      if (!first) continue;
      fleet_.definitions.FailTwice(
          each.is_aside ? aside_[each.index] : DescribeChange(changes_[each.index]), *first,
          each.position);
    }
    if (!changes_.empty() && !fleet_.Apply(changes_).ok()) ApplyOneByOne();
    if (!ownerless_.items.empty()) fleet_.ownerless.Push(ownerless_);
    if (!workloads_.items.empty()) fleet_.workloads.Push(workloads_);
    if (!bindings_.items.empty()) fleet_.bindings.Push(bindings_);
    fleet_.cluster_objects.insert(cluster_objects_.begin(), cluster_objects_.end());
    fleet_.named_clusters.insert(owners_.begin(), owners_.end());
    fleet_.gathered.Append(std::move(gathered_));
  }

 private:
  struct Defined {
    Identity identity;
    Position position;
    std::size_t index = 0;  // In changes_ or aside_.
    bool is_aside = false;
  };

  // The cache names the object that it refuses, but only this finds its line.
  void ApplyOneByOne() {
    for (const Defined& each : defined_) {
      if (each.is_aside) continue;
      const File& file = fleet_.files[each.position.file];
      ThrowIfError(fleet_.cache.Apply(changes_[each.index]).In(file.Place(each.position.line)));
    }
  }

  // Of the latest change.
  void Define(Identity identity, Position position) {
    defined_.push_back({.identity = identity, .position = position, .index = changes_.size() - 1});
  }

  // Of an object that the cache does not store.
  void DefineAside(Identity identity, Position position, std::string description) {
    defined_.push_back({identity, position, aside_.size(), /*is_aside=*/true});
    aside_.push_back(std::move(description));
  }

  // A guess that is too low could get the pod evicted, so an unknown class ranks above all.
  void SetPriority(PodSpec& spec) {
    const auto priority = FindPriority(fleet_.known_classes, spec.priority_class_name);
    spec.priority = priority.value_or(std::numeric_limits<std::int32_t>::max());
    if (!priority) ++gathered_.tally.pods_of_unknown_class;
  }

  static void PutOff(const Object& object, Position position, Batch& later) {
    later.file = position.file;
    later.items.push_back({.line = position.line, .begin = object.CopyTo(later.trees)});
  }

  void AddWorkload(const Object& object, Position position) {
    if (!fleet_.clusters_known) {
      gathered_.has_workloads = true;
      return PutOff(object, position, workloads_);
    }
    const Identity identity = IdentifyWorkload(object.kind(), object.Namespace(), object.Name());
    Workload workload = DecodeWorkload(object);
    // Version 1 of the export folder kept no security settings, so their absence proves nothing.
    if (fleet_.files[position.file].path.ends_with("workloads.jsonl") &&
        !object.metadata()["annotations"][kFormatAnnotation].present())
      workload.pod.spec.security = std::make_shared<const PodSecurity>(PodSecurity{.known = false});
    const StoredObject stored =
        StoredWorkload{object.Namespace(), StoredWorkload::NameOf(object.kind(), object.Name()),
                       std::move(workload)};
    gathered_.workloads.emplace(identity, stored);
    changes_.emplace_back(stored);
    // Without bindings, the files may be dumps of several clusters that run the same workloads.
    if (fleet_.has_bindings) DefineAside(identity, position, Describe(object));
    // The cache's binding follows, unless this update goes on to bring a new one.
    const ObjectRef ref{"", std::string(object.kind()), object.Namespace(), object.Name()};
    if (const Request* binding = fleet_.before.FindBinding(ref)) {
      DraftRequest draft{.request = *binding, .has_priority = binding->priority != 0};
      JoinWorkload(stored.As<StoredWorkload>()->workload, draft);
      ResolvePriority(fleet_.known_classes, draft);
      changes_.emplace_back(std::move(draft.request));
    }
  }

  // A fleet without any workloads is taken not to mean that they are missing.
  void Join(DraftRequest& binding) const {
    const ObjectRef& ref = binding.request.workload;
    const auto found =
        fleet_.bindable.find(IdentifyWorkload(ref.kind, ref.namespace_name, ref.name));
    if (found != fleet_.bindable.end()) {
      JoinWorkload(found->second.As<StoredWorkload>()->workload, binding);
    } else if (const Workload* earlier = FindWorkload(fleet_.before, ref)) {
      JoinWorkload(*earlier, binding);
    } else if (fleet_.has_workloads) {
      JoinWorkload(Workload::Missing(), binding);
    }
  }

  // Every class orders requests. One that names no owner is the control plane's, unless the fleet
  // turns out to be one plain cluster.
  void AddPriorityClass(const Object& object, Position position) {
    PriorityClass& added = gathered_.priority_classes.emplace_back(DecodePriorityClass(object));
    added.cluster = NamedOwner(object, fleet_.files[position.file]);
    if (!added.cluster.empty()) return AddMember(*fleet_.kinds.Find(object), object, position);
    DefineAside(Identify({"PriorityClass", "", added.name}), position,
                "PriorityClass " + added.name);
  }

  void AddBinding(const Object& object, Position position) {
    gathered_.has_bindings = true;
    if (!fleet_.clusters_known) return PutOff(object, position, bindings_);
    DraftRequest draft = DecodeBinding(object);
    Join(draft);
    ResolvePriority(fleet_.known_classes, draft);
    const ObjectRef& workload =
        std::get<Request>(changes_.emplace_back(std::move(draft.request))).workload;
    Define(Identify({"Binding", workload.kind, workload.namespace_name, workload.name}), position);
  }

  void Add(const KindDefinition& kind, const Object& object, std::string_view owner,
           Position position) {
    kind.decode(object, owner, changes_);
    Define(Identify({kind.kind.name, owner, kind.kind.namespaced ? object.Namespace() : "",
                     object.metadata()["name"].Text()}),
           position);
  }

  void AddMember(const KindDefinition& kind, const Object& object, Position position) {
    if (kind.kind.in_control_plane) return Add(kind, object, "", position);
    std::string_view owner = NamedOwner(object, fleet_.files[position.file]);
    const bool needs_class = NeedsPriorityClass(object);
    if ((owner.empty() || needs_class) && !fleet_.clusters_known) {
      gathered_.has_ownerless = gathered_.has_ownerless || owner.empty();
      return PutOff(object, position, ownerless_);
    }
    if (owner.empty() && fleet_.has_bindings && IsControlPlaneWorkload(object))
      return AddWorkload(object, position);
    if (owner.empty()) owner = fleet_.OnlyCluster(object);
    Add(kind, object, owner, position);
    if (needs_class) SetPriority(std::get<Pod>(changes_.back()).spec);
    if (owners_.empty() || owners_.back() != owner) owners_.emplace_back(owner);
    const Node* node = std::get_if<Node>(&changes_.back());
    if (node == nullptr) return;
    if (!node->allocatable.contains(kPods)) ++gathered_.tally.nodes_without_slots;
    if (!node->annotations.empty()) gathered_.clouds.NoteMachine(*node);
  }

  Fleet& fleet_;  // Decode only reads it, and only the parts that no Commit is changing.
  ChangeBatch changes_;
  ChangeBatch spent_;  // What is left of the batch before.
  std::vector<Defined> defined_;
  std::vector<std::string> aside_;
  std::vector<std::string> cluster_objects_;
  std::vector<std::string> owners_;
  Batch ownerless_;
  Batch workloads_;
  Batch bindings_;
  Gathered gathered_;
};

void AddNotes(const Tally& tally, std::vector<std::string>& notes) {
  if (tally.skipped.total() > 0) {
    notes.push_back(fmt::format("skipped {} of the fleet: {}",
                                Count(tally.skipped.total(), "object"), tally.skipped.ToString()));
  }
  if (tally.nodes_without_slots > 0) {
    notes.push_back(fmt::format("no pod fits on {} without status.allocatable.pods",
                                Count(tally.nodes_without_slots, "node")));
  }
  if (tally.pods_of_unknown_class > 0) {
    notes.push_back(
        fmt::format("{} with an unknown PriorityClass and no spec.priority will not be preempted",
                    Count(tally.pods_of_unknown_class, "pod")));
  }
}

// The clusters that only their members or their files name. Where Cluster objects have been saying
// which clusters exist, an update that names another is late or mistyped.
std::vector<std::string> ImpliedClusters(const Fleet& fleet) {
  std::vector<std::string> implied;
  for (const std::string& name : fleet.named_clusters) {
    if (fleet.cluster_objects.contains(name) || fleet.before.FindCluster(name)) continue;
    if (fleet.held_back && detail::Access::ImplOf(fleet.cache).has_cluster_objects()) {
      throw InputError(Status::Invalid(
          "", fmt::format("the cluster {:?} is unknown or has been deleted; apply its Cluster "
                          "object first, or drop the update",
                          name)));
    }
    ThrowIfError(Validate(Cluster{.name = name}).In(fmt::format("Cluster {:?}", name)));
    implied.push_back(name);
  }
  return implied;
}

// What names no owner and may not be a member's at all: empty lists, and PriorityClasses.
ChangeBatch OwnerlessFacts(const Fleet& fleet) {
  const Snapshot snapshot = fleet.cache.GetSnapshot();
  if (fleet.gathered.listed.empty() && fleet.gathered.priority_classes.empty()) return {};
  const std::vector<std::string> clusters = snapshot.ClusterNames();
  const bool is_plain =
      clusters.size() == 1 && !detail::Access::ImplOf(fleet.cache).has_cluster_objects();
  ChangeBatch changes;
  for (ListedKind each : fleet.gathered.listed) {
    if (each.cluster.empty() && clusters.size() == 1 &&
        (is_plain || each.name != PriorityClass::kKind.name))
      each.cluster = clusters.front();
    if (snapshot.FindCluster(each.cluster)) changes.emplace_back(std::move(each));
  }
  for (PriorityClass each : fleet.gathered.priority_classes) {
    if (!is_plain || !each.cluster.empty()) continue;
    each.cluster = clusters.front();
    changes.emplace_back(std::move(each));
  }
  return changes;
}

// The objects that an update takes the place of.
struct Replaced {
  std::string cluster;
  Deletion::Kind kind = Deletion::Kind::kNode;
};

// Returns how many objects it deleted.
std::size_t ApplyHeldBack(Fleet& fleet, const Replaced* replaced) {
  ChangeBatch& changes = *fleet.held_back;
  if (replaced == nullptr) {
    ThrowIfError(fleet.cache.Apply(changes));
    return 0;
  }
  // Passing over them would make a list of the wrong kind delete everything.
  if (fleet.gathered.tally.objects != changes.size()) {
    throw InputError(Status::Invalid(
        "input", fmt::format("it holds objects that are not of kind {}; apply those separately",
                             replaced->kind.name)));
  }
  const Result<std::size_t> deleted =
      fleet.cache.Replace(replaced->cluster, replaced->kind, std::move(changes));
  ThrowIfError(deleted.status());
  return *deleted;
}

// `known` is null unless this is an update.
FleetUpdate Load(const std::vector<Input>& inputs, Cache& cache, int threads,
                 const LoadedFleet* known, const Replaced* replaced = nullptr) {
  Listing listing = ListFiles(inputs);
  const std::vector<File>& files = listing.files;
  Fleet fleet(cache, files);
  if (known != nullptr) {
    fleet.held_back.emplace();
    fleet.before = cache.GetSnapshot();
    fleet.known_classes = known->priority_classes;
  }
  const SinkFactory make_sink = [&] { return std::make_unique<FleetSink>(fleet); };
  ReadObjects(files, threads, make_sink);
  if (fleet.gathered.has_ownerless) {
    for (std::string& name : fleet.before.ClusterNames())
      fleet.cluster_objects.insert(std::move(name));
  }
  fleet.clusters_known = true;
  Override(fleet.gathered.priority_classes, fleet.known_classes);
  fleet.has_bindings = fleet.gathered.has_bindings;
  fleet.has_workloads = fleet.gathered.has_workloads;
  const auto read = [&](Spool& spool) {
    ReadObjects([&](Batch& batch) { return spool.Pop(batch); }, files, threads, make_sink);
  };
  read(fleet.ownerless);
  read(fleet.workloads);
  fleet.bindable.swap(fleet.gathered.workloads);
  read(fleet.bindings);

  Clouds clouds = fleet.gathered.clouds.Decode(
      files, fleet.definitions, [&](const Object& each) { return fleet.OnlyCluster(each); });
  fleet.gathered.tally.skipped.Add(clouds.skipped);
  for (const auto& entry : clouds.by_cluster) fleet.named_clusters.insert(entry.first);
  for (const Input& input : inputs) {
    if (!input.cluster.empty()) fleet.named_clusters.insert(input.cluster);
  }
  const std::vector<std::string> implied = ImpliedClusters(fleet);
  std::vector<std::string> cloud_notes;
  ChangeBatch last = ChangesOf(std::move(clouds), cloud_notes);
  const std::size_t deleted = fleet.held_back ? ApplyHeldBack(fleet, replaced) : 0;
  ThrowIfError(detail::Access::ImplOf(cache).ImplyClusters(implied));

  LoadedFleet loaded{.priority_classes = std::move(fleet.known_classes),
                     .notes = std::move(listing.notes)};
  AddNotes(fleet.gathered.tally, loaded.notes);
  std::ranges::move(cloud_notes, std::back_inserter(loaded.notes));
  std::ranges::move(OwnerlessFacts(fleet), std::back_inserter(last));
  if (replaced != nullptr && fleet.gathered.tally.objects == 0 && IsStored(replaced->kind))
    last.emplace_back(ListedKind{replaced->cluster, std::string(replaced->kind.name)});
  if (!last.empty()) ThrowIfError(cache.Apply(last));
  if (known != nullptr) loaded.pod_groups = known->pod_groups;
  Override(fleet.gathered.pod_groups, loaded.pod_groups);
  const Tally& tally = fleet.gathered.tally;
  return {std::move(loaded), tally.objects - tally.skipped.total(), deleted};
}

}  // namespace

Result<FleetUpdate> ApplyToFleet(const std::vector<Input>& inputs, Cache& cache,
                                 const LoadedFleet& known) {
  return CatchInputError([&] { return Load(inputs, cache, 1, &known); });
}

Result<FleetUpdate> ReplaceInFleet(Deletion::Kind kind, const std::vector<Input>& inputs,
                                   Cache& cache, const LoadedFleet& known) {
  const Replaced replaced{inputs.front().cluster, kind};
  return CatchInputError([&] { return Load(inputs, cache, 1, &known, &replaced); });
}

}  // namespace io

Result<LoadedFleet> LoadFleet(const std::vector<Input>& inputs, Cache& cache,
                              const FleetOptions& options) {
  const LoadedFleet nothing;
  const LoadedFleet* known = cache.GetSnapshot().version() > 0 ? &nothing : nullptr;
  return io::CatchInputError([&] { return io::Load(inputs, cache, options.threads, known).fleet; });
}

}  // namespace placement
