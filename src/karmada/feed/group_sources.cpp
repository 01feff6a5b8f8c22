#include "src/karmada/feed/group_sources.hpp"

#include <fmt/format.h>

#include <utility>

#include "src/formats/kinds/cloud.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/trim.hpp"

namespace placement::kube {
namespace {

// Absent if the object bears on no group. It is decoded here so that its faults stay its own.
std::optional<GroupBook::Entry> GroupEntryOf(const io::Object& object) {
  GroupBook::Entry entry{.json = io::Trim(object), .slot = io::Describe(object)};
  if (!io::IsClusterApiGroup(object)) {
    static_cast<void>(io::DecodePodTemplate(object.spec()["template"].Required(), ""));
    return entry;
  }
  if (!io::DecodeClusterApiGroup(object)) return std::nullopt;
  entry.slot = "node group " + object.Name();
  entry.cluster = object.metadata()["annotations"][io::kOwnerAnnotation].Text();
  if (entry.cluster.empty()) entry.cluster = object.spec()["clusterName"].Text();
  return entry;
}

}  // namespace

GroupSources::GroupSources(FeedContext& context, GroupBook& book,
                           std::shared_ptr<const Client> client, std::string server,
                           std::function<void()> health_changed)
    : context_(context),
      book_(book),
      client_(std::move(client)),
      server_(std::move(server)),
      place_(server_.empty() ? "the control plane" : "cluster " + server_),
      health_changed_(std::move(health_changed)) {
  for (Kind& kind : kinds_)
    Watch(kind.newer, CollectionPath("cluster.x-k8s.io/v1beta2", kind.resource));
  if (!server_.empty()) Watch(daemon_sets_, CollectionPath("apps/v1", "daemonsets"));
}

bool GroupSources::loading() const {
  bool loading = false;
  ForEachSource([&](const Source& each) { loading |= each.health() == Source::Health::kLoading; });
  return loading;
}

void GroupSources::WarnOfProblems() {
  ForEachSource([&](const Source& each) {
    const std::string resource(each.resource());
    if (each.health() == Source::Health::kWhole) warned_.erase(resource);
    if (each.health() == Source::Health::kLost && warned_.insert(resource).second)
      context_.Warn(fmt::format("{}: node groups may be misjudged: {}", place_, each.problem()));
  });
}

void GroupSources::Watch(std::optional<Source>& source, const std::string& path) {
  const auto remove = [this, path](const ObjectKey& key) { book_.Remove({server_, path, key}); };
  const auto decode = [this, path, remove](const Item& item, const ObjectKey& key) {
    return Task([this, path, remove, key, entry = GroupEntryOf(item.object)] {
      if (!entry) return remove(key);
      book_.Put({server_, path, key}, *entry);
    });
  };
  source.emplace(context_, client_, place_, Collection{.path = path},
                 Source::Handlers{decode, remove, remove, [this] { Review(); }});
}

void GroupSources::Review() {
  for (Kind& kind : kinds_) {
    if (!kind.newer) continue;
    const std::string path = CollectionPath("cluster.x-k8s.io/v1beta1", kind.resource);
    if (kind.newer->health() == Source::Health::kAbsent && !kind.older) Watch(kind.older, path);
    if (kind.newer->health() == Source::Health::kWhole && kind.older) {
      kind.older.reset();
      book_.RemoveAll(server_, path);
    }
  }
  health_changed_();
}

void GroupSources::ForEachSource(const std::function<void(const Source&)>& visit) const {
  for (const Kind& kind : kinds_) {
    if (kind.newer) visit(*kind.newer);
    if (kind.older) visit(*kind.older);
  }
  if (daemon_sets_) visit(*daemon_sets_);
}

}  // namespace placement::kube
