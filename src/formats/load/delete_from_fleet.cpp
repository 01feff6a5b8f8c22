#include <fmt/format.h>

#include "cache/cache_impl.hpp"
#include "cache/deletions.hpp"
#include "placement/document.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/load/owners.hpp"
#include "src/formats/load/update_fleet.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/interpreter.hpp"
#include "src/formats/workloads/request.hpp"
#include "src/formats/workloads/workloads.hpp"

namespace placement::io {
namespace {

std::optional<Deletion::Kind> DeletedKind(const Object& object, const KindTable& kinds) {
  if (const KindDefinition* known = kinds.Find(object)) return known->kind;
  return object.Is(kOwnGroup, "NodeGroup") ? std::optional(ObjectKind::kNodeGroup) : std::nullopt;
}

struct Deletions {
  std::span<const File> files;
  KindTable kinds;
  Snapshot snapshot;
  FleetUpdate update;
  ChangeBatch changes;
  KindCounts skipped;
  bool is_one_plain_cluster = false;
};

// There is one, on one thread, so it needs no Commit.
class DeletionSink final : public Sink {
 public:
  explicit DeletionSink(Deletions& out) : out_(out) {}

  void Clear() override {}
  void Commit() override {}

  void Decode(const Object& object, Position position) override {
    LoadedFleet& known = out_.update.fleet;
    if (IsPriorityClass(object)) {
      DeletePriorityClass(object, position);
    } else if (const std::optional<Deletion::Kind> kind = DeletedKind(object, out_.kinds)) {
      out_.changes.emplace_back(
          Deletion{*kind, kind->in_control_plane ? "" : OwnerOf(object, position),
                   kind->namespaced ? object.Namespace() : "", object.Name()});
    } else if (IsCluster(object)) {
      out_.changes.emplace_back(Deletion{.cluster = object.Name()});
    } else if (IsBinding(object)) {
      DeleteBinding(object);
    } else if (IsPodGroup(object)) {
      known.pod_groups.erase({object.Namespace(), object.Name()});
    } else if (std::optional<Deletion> workload = DeletionOfWorkload(object, position)) {
      out_.changes.emplace_back(*std::move(workload));
      if (out_.is_one_plain_cluster && IsMemberWorkload(object))
        out_.changes.emplace_back(DeletionOfMemberWorkload(object, OwnerOf(object, position)));
    } else if (IsMemberWorkload(object) && !NamedOwner(object, out_.files[position.file]).empty()) {
      out_.changes.emplace_back(DeletionOfMemberWorkload(object, OwnerOf(object, position)));
    } else {
      return out_.skipped.Add(object.api_version(), object.kind());
    }
    ++out_.update.objects;
  }

 private:
  [[nodiscard]] std::string OwnerOf(const Object& object, Position position) const {
    const std::string_view named = NamedOwner(object, out_.files[position.file]);
    if (!named.empty()) return std::string(named);
    const std::vector<std::string> names = out_.snapshot.ClusterNames();
    return std::string(OnlyOwner(object, {names.begin(), names.end()}));
  }

  [[nodiscard]] std::optional<Deletion> DeletionOfWorkload(const Object& object,
                                                           Position position) const {
    if (object.metadata()["name"].empty() || !NamedOwner(object, out_.files[position.file]).empty())
      return std::nullopt;
    const StoredWorkload key = StoredWorkload::Of(RefOf(object));
    if (!IsPlainWorkload(object.api_version(), object.kind()) &&
        out_.snapshot.objects().Find<StoredWorkload>(key.namespace_name, key.name) == nullptr)
      return std::nullopt;
    if (object.metadata()["annotations"]["work.karmada.io/name"].present()) return std::nullopt;
    return Deletion{StoredWorkload::kKind, "", key.namespace_name, key.name};
  }

  void DeletePriorityClass(const Object& object, Position position) {
    PriorityClasses& classes = out_.update.fleet.priority_classes;
    classes.values.erase(object.Name());
    classes.never_preempting.erase(object.Name());
    if (classes.global_default == object.Name()) classes.global_default.clear();
    std::string owner(NamedOwner(object, out_.files[position.file]));
    if (owner.empty() && out_.is_one_plain_cluster) owner = out_.snapshot.ClusterNames().front();
    if (!owner.empty())
      out_.changes.emplace_back(Deletion{PriorityClass::kKind, owner, "", object.Name()});
  }

  // The cache knows a binding by its workload, which its metadata does not give.
  void DeleteBinding(const Object& object) {
    if (workloads_.empty()) {
      for (const Request* each : out_.snapshot.Bindings()) {
        if (each->binding)
          workloads_[{each->binding->namespace_name, each->binding->name}] = &each->workload;
      }
    }
    const auto found = workloads_.find(
        {object.kind() == "ResourceBinding" ? object.Namespace() : "", object.Name()});
    if (found != workloads_.end()) out_.changes.emplace_back(BindingDeletion{*found->second});
  }

  Deletions& out_;
  std::map<std::pair<std::string, std::string>, const ObjectRef*> workloads_;
};

}  // namespace

Result<FleetUpdate> DeleteFromFleet(const std::vector<Input>& inputs, Cache& cache,
                                    const LoadedFleet& known) {
  return CatchInputError([&] {
    const std::vector<File> files = ListFiles(inputs).files;
    Deletions all{files, KindTable(cache.options()), cache.GetSnapshot(), {known}};
    all.is_one_plain_cluster = !detail::Access::ImplOf(cache).has_cluster_objects() &&
                               all.snapshot.ClusterNames().size() == 1;
    ReadObjects(files, 1, [&] { return std::make_unique<DeletionSink>(all); });
    Interpreter interpreter(all.snapshot, all.update.fleet.priority_classes);
    for (const Change& change : all.changes) interpreter.Apply(change);
    // They go first, so that a binding which is deleted too stays deleted.
    const std::vector<Request> joined = interpreter.JoinAgain(all.snapshot);
    all.changes.insert(all.changes.begin(), joined.begin(), joined.end());
    ThrowIfError(cache.Apply(all.changes));
    if (all.skipped.total() > 0) {
      all.update.fleet.notes.push_back(fmt::format("skipped {} that cannot be deleted: {}",
                                                   Count(all.skipped.total(), "object"),
                                                   all.skipped.ToString()));
    }
    return std::move(all.update);
  });
}

}  // namespace placement::io
