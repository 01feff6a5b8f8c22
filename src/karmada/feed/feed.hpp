#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include <vector>
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/karmada/feed/binding_book.hpp"
#include "src/karmada/feed/group_sources.hpp"
#include "src/karmada/feed/member.hpp"

namespace placement::kube {

Status CheckFleetOptions(const LiveFleetOptions& options);

// The workings of a LiveFleet: it reads the control plane, and ends each round with one batch.
class Feed {
 public:
  Feed(Cache& cache, LiveFleetOptions options, bool saves);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  // As LiveFleet's.
  Status AwaitSync(std::chrono::milliseconds patience, const std::stop_token& stop);
  [[nodiscard]] bool current() const;
  [[nodiscard]] LoadedFleet known() const;

  // Stops the feed, and writes out what it has. REQUIRES: `saves`.
  void Save(const SaveLine& save);

 private:
  // What other threads may see.
  struct Standing {
    bool synced = false;
    bool stale = false;
    Status trouble;
    std::chrono::steady_clock::time_point troubled_since;
  };

  void WatchControlPlane();
  void Watch(std::deque<Source>& sources, std::string_view api_version, std::string_view resource,
             Source::Handlers handlers);
  template <typename T>
  Source::Handlers KeepIn(std::map<ObjectKey, T>& objects, T (*decode)(const io::Object&));
  Source::Handlers Store(const KindDefinition& kind);
  Source::Handlers HandleClusters();
  void PutCluster(Cluster cluster, const std::string& uid);
  void RemoveCluster(const std::string& name);

  void EndRound();
  void UpdateKnown();
  void Commit();
  void Apply(const ChangeBatch& changes);
  void Review();
  bool HasReadEnough();
  void WarnOfUnreadMembers() const;
  void Publish();

  Cache& cache_;
  FeedContext context_;
  GroupBook groups_{context_};
  BindingBook bindings_{context_, cache_.GetSnapshot()};
  std::map<std::string, Member> members_;
  std::map<ObjectKey, PriorityClass> priority_classes_;
  std::map<ObjectKey, io::NamespacedPodGroup> pod_groups_;
  bool known_changed_ = false;
  std::set<std::string_view> warned_;  // The resources that are known to be unreadable.
  std::optional<std::chrono::steady_clock::time_point> grace_ends_;

  mutable std::mutex mutex_;  // Held to change these two, and by other threads to read them.
  std::condition_variable_any standing_changed_;
  Standing standing_;
  LoadedFleet known_;

  std::deque<Source> needed_;         // Clusters, then bindings.
  std::deque<Source> wanted_;         // PriorityClasses, PodGroups, then the defined kinds.
  std::vector<const Source*> rules_;  // Those of them that say which pods a workload makes.
  std::optional<GroupSources> group_sources_;
};

}  // namespace placement::kube
