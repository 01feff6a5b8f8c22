#include "src/formats/load/fleet_sink.hpp"

#include <limits>
#include <utility>
#include <variant>
#include "cache/deletions.hpp"
#include "src/formats/kinds/cloud.hpp"
#include "src/formats/kinds/mistyped.hpp"
#include "src/formats/kinds/priority_classes.hpp"

namespace placement::io {

namespace {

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

// Any two clusters may well have one of the same name.
bool MayBeOfAnotherCluster(const Change& change) {
  return std::holds_alternative<Node>(change) || std::holds_alternative<Pod>(change) ||
         std::holds_alternative<Namespace>(change);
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
    } else if (IsWorkload(object, position)) {
      AddWorkload(object, position);
    } else if (IsMemberWorkload(object) &&
               !NamedOwner(object, fleet_.files[position.file]).empty()) {
      if (!AddMemberWorkload(object, NamedOwner(object, fleet_.files[position.file])))
        gathered_.tally.skipped.Add(object.api_version(), object.kind());
    } else if (gathered_.clouds.Keep(object, position)) {
      gathered_.has_ownerless = true;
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
          each.position, !each.is_aside && MayBeOfAnotherCluster(changes_[each.index]));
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

  // Before the scripts are known, an object of any kind that has a spec may be one.
  [[nodiscard]] bool IsWorkload(const Object& object, Position position) const {
    if (!NamedOwner(object, fleet_.files[position.file]).empty() ||
        !MayBeControlPlaneWorkload(object))
      return false;
    if (IsPlainWorkload(object.api_version(), object.kind())) return true;
    if (object.group() == kOwnGroup || IsClusterApiGroup(object)) return false;
    if (!fleet_.interpreter) return object.spec().present();
    return fleet_.interpreter->Counts(object.api_version(), object.kind()) ||
           FindContainers(object.root());
  }

  void AddWorkload(const Object& object, Position position) {
    if (!fleet_.clusters_known) {
      const bool is_plain = IsPlainWorkload(object.api_version(), object.kind());
      if (!is_plain) CheckNotMistyped(object, fleet_.kinds);
      gathered_.has_workloads = gathered_.has_workloads || is_plain;
      return PutOff(object, position, workloads_);
    }
    // Version 1 of the export folder has no mark but the name of this file.
    const bool is_abridged = object.metadata()["annotations"][kFormatAnnotation].present() ||
                             fleet_.files[position.file].path.ends_with("workloads.jsonl");
    StoredWorkload stored = StoredWorkload::Of(RefOf(object), Workload::Of(object, is_abridged));
    // Without bindings, the files may be dumps of several clusters that run the same workloads.
    if (fleet_.has_bindings)
      DefineAside(Identify({"Workload", stored.namespace_name, stored.name}), position,
                  Describe(object));
    changes_.emplace_back(std::move(stored));
    if (fleet_.has_default_cluster && IsMemberWorkload(object))
      AddMemberWorkload(object, "default");
  }

  // Returns whether it is kept. In an update, one that is not, such as a Job that has ended since,
  // takes the earlier version away.
  bool AddMemberWorkload(const Object& object, std::string_view cluster) {
    if (std::optional<MemberWorkload> workload = DecodeMemberWorkload(object, cluster)) {
      changes_.emplace_back(*std::move(workload));
      return true;
    }
    if (fleet_.held_back) changes_.emplace_back(DeletionOfMemberWorkload(object, cluster));
    return false;
  }

  // A fleet without any workloads is taken not to mean that they are missing.
  void Join(const Interpreter& interpreter, DraftRequest& binding) const {
    const Workload* workload = interpreter.FindWorkload(binding.request.workload);
    if (workload == nullptr && !fleet_.has_workloads)
      return ResolvePriority(fleet_.known_classes, binding);
    interpreter.Join(workload != nullptr ? *workload : Workload::Missing(), binding);
    WarnOfPodGroup(binding.request);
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
    if (!fleet_.interpreter) return PutOff(object, position, bindings_);
    DraftRequest draft = DecodeBinding(object);
    Join(*fleet_.interpreter, draft);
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
    if (owner.empty() && fleet_.has_bindings && object.Is("", "Pod") &&
        MayBeControlPlaneWorkload(object))
      return AddWorkload(object, position);
    if (owner.empty() && object.Is("", "Node"))
      gathered_.files_of_ownerless_nodes.insert(position.file);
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

}  // namespace

std::unique_ptr<Sink> MakeFleetSink(Fleet& fleet) { return std::make_unique<FleetSink>(fleet); }

}  // namespace placement::io
