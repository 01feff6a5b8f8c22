#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "src/karmada/feed/group_sources.hpp"
#include "src/karmada/feed/source.hpp"

namespace placement::kube {

// One cluster of the fleet. The cache has its nodes only while nodes and pods are both whole, and
// otherwise goes by its summary. Its pods stay in the cache all along: without nodes they count for
// nothing, and when they are listed again they are not taken for new ones.
class Member {
 public:
  Member(FeedContext& context, GroupBook& groups, Cluster cluster, std::string uid);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member();

  void Update(Cluster cluster);
  void WarnIfUnread() const;
  // `cached` is the cluster in the cache, which has found an implied one's region and zones.
  void Save(const std::optional<ClusterInfo>& cached, const SaveLine& save) const;
  // The source of its nodes or its pods, if one of those cannot be read just now.
  [[nodiscard]] const Source* FindTroubled() const;

 private:
  [[nodiscard]] Source::Handlers Handle(Deletion::Kind kind);
  void WatchNodes();
  void WatchRule(const KindDefinition& kind);
  void Take(Change change);
  void TakeNode(Node node);
  void DropNode(const std::string& name);
  void ReleasePods();

  void Review();
  void StartCounting();
  void StopCounting();
  [[nodiscard]] std::string Doubt() const;
  void ReportDoubt() const;
  [[nodiscard]] Cluster WithDoubt() const;

  FeedContext& context_;
  GroupBook& groups_;
  Cluster cluster_;
  const std::string uid_;
  const std::string place_;
  std::shared_ptr<const Client> client_;  // Null if only the summary is wanted.

  bool counts_ = false;    // The cache has its nodes.
  bool has_pods_ = false;  // It has had them whole, and has not lost them.
  std::string doubt_;
  std::set<std::string> counted_nodes_;
  std::map<std::string, Node> waiting_nodes_;
  ChangeBatch waiting_pods_;

  std::optional<Source> nodes_;
  std::optional<Source> pods_;
  std::deque<Source> rules_;                       // Namespaces, quotas, budgets and the like.
  std::vector<const KindDefinition*> rule_kinds_;  // Of each of `rules_`.
  std::set<const KindDefinition*> listed_;         // The stored kinds that have been read whole.
  std::optional<GroupSources> group_sources_;
};

}  // namespace placement::kube
