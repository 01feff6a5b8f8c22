#include "src/karmada/feed/feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "src/formats/kinds/priority_classes.hpp"
#include "src/karmada/feed/live_cluster.hpp"

namespace placement::kube {
namespace {

template <typename T>
std::vector<T> ValuesOf(const std::map<ObjectKey, T>& objects) {
  std::vector<T> values;
  values.reserve(objects.size());
  for (const auto& entry : objects) values.push_back(entry.second);
  return values;
}

}  // namespace

Status CheckFleetOptions(const LiveFleetOptions& options) {
  if (options.control_plane == nullptr && (options.members.empty() || options.summaries_only))
    return Status::Invalid("control_plane",
                           "is required, unless `members` lists clusters to read without Karmada");
  for (const auto& [name, client] : options.members) {
    if (client == nullptr) return Status::Invalid(name, "has no client").Under("members");
  }
  if (options.stale_after.count() < 0 || options.stale_after > std::chrono::days(365))
    return Status::Invalid("stale_after", "must be between 0 and a year");
  if (const auto& grace = options.member_grace;
      grace && (grace->count() < 0 || *grace > std::chrono::days(365)))
    return Status::Invalid("member_grace", "must be between 0 and a year");
  return {};
}

Feed::Feed(Cache& cache, LiveFleetOptions options, bool saves)
    : cache_(cache),
      context_{
          .options = std::move(options), .kinds = io::KindTable(cache.options()), .saves = saves} {
  if (context_.options.control_plane != nullptr) {
    WatchControlPlane();
  } else {
    for (const auto& entry : context_.options.members)
      PutCluster({.name = entry.first, .implied = true}, "");
  }
  context_.loop.StartLoop([this] { EndRound(); });
}

void Feed::WatchControlPlane() {
  Watch(needed_, "cluster.karmada.io/v1alpha1", "clusters", HandleClusters());
  Watch(needed_, "work.karmada.io/v1alpha2", "resourcebindings", bindings_.Handle());
  Watch(needed_, "work.karmada.io/v1alpha2", "clusterresourcebindings", bindings_.Handle());
  Watch(wanted_, "scheduling.k8s.io/v1", "priorityclasses",
        KeepIn(priority_classes_, io::DecodePriorityClass));
  Watch(wanted_, "scheduling.x-k8s.io/v1alpha1", "podgroups",
        KeepIn(pod_groups_, io::DecodePodGroup));
  for (const KindDefinition& each : context_.kinds.all()) {
    if (!each.kind.in_control_plane) continue;
    Watch(wanted_, each.api_version, each.resource, Store(each));
    if (io::Interpreter::IsRule(each.kind)) rules_.push_back(&wanted_.back());
  }
  group_sources_.emplace(context_, groups_, context_.options.control_plane, "",
                         [this] { Review(); });
}

Feed::~Feed() { context_.loop.Stop(); }

Status Feed::AwaitSync(std::chrono::milliseconds patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!standing_.synced) {
    if (stop.stop_requested()) return Status::Of(Status::Code::kCancelled, "interrupted");
    const bool troubled = !standing_.trouble.ok();
    const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - standing_.troubled_since);
    if (troubled && waited >= patience) return standing_.trouble;
    const auto changed = [&] { return standing_.synced || standing_.trouble.ok() == troubled; };
    const std::chrono::milliseconds longest = std::chrono::hours(1);
    standing_changed_.wait_for(lock, stop,
                               troubled ? std::min(patience - waited, longest) : longest, changed);
  }
  return {};
}

bool Feed::current() const {
  const std::scoped_lock lock(mutex_);
  return standing_.synced && !standing_.stale;
}

LoadedFleet Feed::known() const {
  const std::scoped_lock lock(mutex_);
  return known_;
}

void Feed::Save(const SaveLine& save) {
  context_.loop.Stop();
  const Snapshot fleet = cache_.GetSnapshot();
  for (const auto& [name, member] : members_) member.Save(fleet.FindCluster(name), save);
  for (const Source& source : wanted_) source.Save("", save);
  bindings_.Save(save);
  groups_.Save(save);
}

void Feed::Watch(std::deque<Source>& sources, std::string_view api_version,
                 std::string_view resource, Source::Handlers handlers) {
  handlers.health_changed = [this] { Review(); };
  Collection collection{.path = CollectionPath(api_version, resource),
                        .must_exist = &sources == &needed_};
  if (collection.must_exist) collection.notice_within = context_.options.stale_after;
  sources.emplace_back(context_, context_.options.control_plane, "the control plane",
                       std::move(collection), std::move(handlers));
}

template <typename T>
Source::Handlers Feed::KeepIn(std::map<ObjectKey, T>& objects, T (*decode)(const io::Object&)) {
  const auto put = [this, &objects, decode](const Item& item, const ObjectKey& key) {
    return Task([this, &objects, key, object = decode(item.object)] {
      objects[key] = object;
      known_changed_ = true;
    });
  };
  const auto remove = [this, &objects](const ObjectKey& key) {
    objects.erase(key);
    known_changed_ = true;
  };
  return {put, remove};
}

Source::Handlers Feed::Store(const KindDefinition& kind) {
  const auto take = [this, &kind](const Change& change) {
    if (io::Interpreter::IsRule(kind.kind)) bindings_.HearOfRule(change);
    context_.changes.push_back(change);
  };
  const auto put = [take, &kind](const Item& item, const ObjectKey& /*key*/) {
    return Task([take, change = DecodeAs(kind, item.object, "")] { take(change); });
  };
  const auto remove = [take, &kind](const ObjectKey& key) {
    take(Deletion{kind.kind, "", key.first, key.second});
  };
  return {put, remove};
}

Source::Handlers Feed::HandleClusters() {
  const auto put = [this](const Item& item, Cluster cluster) {
    return Task([this, cluster = std::move(cluster),
                 uid = item.object.metadata()["uid"].String()]() mutable {
      PutCluster(std::move(cluster), uid);
    });
  };
  return {.decode =
              [put](const Item& item, const ObjectKey& /*key*/) {
                return put(item, DecodeLiveCluster(item.object));
              },
          .remove = [this](const ObjectKey& key) { RemoveCluster(key.second); },
          .salvage =
              [put](const Item& item, const ObjectKey& key, const Status& why) {
                return put(item, UnreadableCluster(item.object, key.second, why));
              }};
}

void Feed::PutCluster(Cluster cluster, const std::string& uid) {
  const std::string name = cluster.name;
  if (const auto found = members_.find(name); found != members_.end())
    return found->second.Update(std::move(cluster));
  members_.try_emplace(name, context_, groups_, std::move(cluster), uid);
}

void Feed::RemoveCluster(const std::string& name) {
  members_.erase(name);
  if (context_.options.on_member) context_.options.on_member({.cluster = name});
  context_.changes.emplace_back(Deletion{.cluster = name});
  Commit();  // The groups of a new cluster of this name must follow the deletion.
}

void Feed::EndRound() {
  UpdateKnown();
  // A binding's priority, gang and pods depend on these.
  if (std::ranges::count(wanted_, Source::Health::kLoading, &Source::health) == 0)
    bindings_.Settle();
  Commit();
  bindings_.Announce();
  // Until then, a Cluster or a node that gives a member's other name may yet come.
  if (context_.loading_control_plane + context_.loading_members == 0 &&
      (needed_.empty() || needed_.front().health() == Source::Health::kWhole))
    groups_.WarnOfStrays([this](const std::string& cluster) { return members_.contains(cluster); });
  Publish();
}

void Feed::UpdateKnown() {
  if (!std::exchange(known_changed_, false)) return;
  LoadedFleet next;
  io::Override(ValuesOf(priority_classes_), next.priority_classes);
  io::Override(ValuesOf(pod_groups_), next.pod_groups);
  bindings_.SetKnown(next);
  if (context_.options.on_known) context_.options.on_known(next);
  const std::scoped_lock lock(mutex_);
  known_ = std::move(next);
}

void Feed::Commit() {
  // Groups go first, so that a new node is known for one of theirs, and takes over its plans.
  ChangeBatch changes = std::exchange(context_.changes, {});
  ChangeBatch groups = groups_.TakeChanges();
  changes.insert(changes.begin(), std::make_move_iterator(groups.begin()),
                 std::make_move_iterator(groups.end()));
  if (!changes.empty()) Apply(changes);
}

// The cache refuses a batch whole, as when a pod's amounts overflow its node's. Halving finds it.
void Feed::Apply(const ChangeBatch& changes) {
  const Status status = cache_.Apply(changes);
  if (status.ok()) return;
  if (changes.size() == 1) return context_.Warn("passed over " + status.ToString());
  const auto middle = changes.begin() + std::ssize(changes) / 2;
  Apply({changes.begin(), middle});
  Apply({middle, changes.end()});
}

void Feed::Review() {
  const auto tell = [&](const Source& source, bool unreadable) {
    if (source.health() == Source::Health::kWhole) warned_.erase(source.resource());
    if (unreadable && warned_.insert(source.resource()).second)
      context_.Warn("the control plane: " + source.problem());
  };
  for (const Source& source : needed_) tell(source, source.failed());
  const auto lost = std::ranges::find(rules_, Source::Health::kLost, &Source::health);
  bindings_.SetDoubtOfRules(lost != rules_.end() ? (*lost)->problem() : "");
  if (needed_.front().health() != Source::Health::kWhole) return;
  for (const Source& source : wanted_) tell(source, source.health() == Source::Health::kLost);
  if (group_sources_) group_sources_->WarnOfProblems();
}

// Starts the members' grace when it first finds the control plane read.
bool Feed::HasReadEnough() {
  if (context_.loading_control_plane > 0 || bindings_.waits()) return false;
  if (context_.loading_members == 0) return true;
  const std::optional<std::chrono::milliseconds>& grace = context_.options.member_grace;
  if (!grace) return false;
  const auto now = std::chrono::steady_clock::now();
  if (!grace_ends_) {
    grace_ends_ = now + *grace;
    context_.loop.Post([] {}, *grace_ends_);
  }
  return now >= *grace_ends_;
}

void Feed::WarnOfUnreadMembers() const {
  for (const auto& entry : context_.options.members) {
    if (members_.contains(entry.first)) continue;
    context_.Warn(fmt::format("the control plane has no Cluster {:?}, so its client is not used",
                              entry.first));
  }
  for (const auto& entry : members_) entry.second.WarnIfUnread();
}

void Feed::Publish() {
  Standing next{.synced = standing_.synced};
  for (const Source& source : needed_) {
    next.stale = next.stale || source.failed();
    if (source.problem().empty() || !next.trouble.ok()) continue;
    next.troubled_since = source.troubled_since();
    next.trouble = Status::Of(
        Status::Code::kFailed,
        fmt::format("the control plane: {}{}", source.problem(),
                    source.health() == Source::Health::kAbsent ? "; is it Karmada's?" : ""));
  }
  for (auto it = members_.begin(); needed_.empty() && next.trouble.ok() && it != members_.end();
       ++it) {
    const Source* source = it->second.FindTroubled();
    if (source == nullptr) continue;
    next.troubled_since = source->troubled_since();
    next.trouble = Status::Of(Status::Code::kFailed,
                              fmt::format("cluster {}: {}", it->first, source->problem()));
  }
  if (!next.synced && next.trouble.ok() && HasReadEnough()) {
    next.synced = true;
    WarnOfUnreadMembers();
  }
  const std::scoped_lock lock(mutex_);
  standing_ = std::move(next);
  standing_changed_.notify_all();
}

}  // namespace placement::kube
