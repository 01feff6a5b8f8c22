#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "cache/cache_impl.hpp"
#include "placement/document.hpp"
#include "placement/io.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/kinds/priority_classes.hpp"
#include "src/formats/load/clouds.hpp"
#include "src/formats/load/fleet_notes.hpp"
#include "src/formats/load/fleet_sink.hpp"
#include "src/formats/load/update_fleet.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/wording.hpp"

namespace placement {
namespace io {
namespace {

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
  if (fleet.gathered.listed.empty() && fleet.gathered.priority_classes.empty()) return {};
  const Snapshot snapshot = fleet.cache.GetSnapshot();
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

// Gives the fleet an interpreter that has all the rules and workloads that have been read so far.
const Interpreter& RenewInterpreter(Fleet& fleet) {
  Interpreter& interpreter =
      fleet.interpreter.emplace(fleet.cache.GetSnapshot(), fleet.known_classes);
  if (fleet.held_back) {
    for (const Change& change : *fleet.held_back) interpreter.Apply(change);
  }
  return interpreter;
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
  const SinkFactory make_sink = [&] { return MakeFleetSink(fleet); };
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
  RenewInterpreter(fleet);
  read(fleet.ownerless);
  fleet.has_default_cluster =
      !fleet.has_bindings && !detail::Access::ImplOf(cache).has_cluster_objects() &&
      (fleet.named_clusters.contains("default") || fleet.before.FindCluster("default"));
  read(fleet.workloads);
  const Interpreter& interpreter = RenewInterpreter(fleet);
  if (fleet.held_back) {
    // The cache's bindings follow, unless this update goes on to bring new ones.
    for (Request& binding : interpreter.JoinAgain(fleet.before))
      fleet.held_back->emplace_back(std::move(binding));
  }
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
  NoteWhatWasPassedOver(fleet.gathered.tally, loaded.notes);
  std::ranges::move(cloud_notes, std::back_inserter(loaded.notes));
  std::ranges::move(OwnerlessFacts(fleet), std::back_inserter(last));
  if (replaced != nullptr && fleet.gathered.tally.objects == 0 && IsStored(replaced->kind))
    last.emplace_back(ListedKind{replaced->cluster, std::string(replaced->kind.name)});
  if (!last.empty()) ThrowIfError(cache.Apply(last));
  if (known == nullptr) NoteWhatLooksWrong(fleet, loaded.notes);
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
