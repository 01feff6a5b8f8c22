#include "src/karmada/feed/member.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "src/formats/kinds/autoscalers.hpp"
#include "src/formats/kinds/encode/objects.hpp"
#include "src/formats/kinds/fleet.hpp"

namespace placement::kube {
namespace {

constexpr std::string_view kNotReadYet = "judged by its summary: its nodes are still being read";

std::shared_ptr<const Client> ClientOf(const std::string& cluster,
                                       const LiveFleetOptions& options) {
  if (options.summaries_only) return nullptr;
  if (const auto own = options.members.find(cluster); own != options.members.end())
    return own->second;
  return options.control_plane->Under(
      fmt::format("/apis/cluster.karmada.io/v1alpha1/clusters/{}/proxy", PathSegment(cluster)));
}

// What to do about the server's refusal, whose own words name the user and the missing right.
std::string_view RemedyFor(std::string_view problem) {
  const auto says = [&](std::string_view words) { return problem.find(words) != problem.npos; };
  if (!says("403 Forbidden")) return "";
  if (says("cannot impersonate"))
    return "; Karmada's proxy impersonates the caller and its groups, so bind each of those to a "
           "role with clusters/proxy, as samples/controller/rbac.yaml does";
  if (says("clusters/proxy")) return "; apply samples/controller/rbac.yaml to Karmada's API server";
  return "; apply the output of `placement rbac` to this member";
}

}  // namespace

Member::Member(FeedContext& context, GroupBook& groups, Cluster cluster, std::string uid)
    : context_(context),
      groups_(groups),
      cluster_(std::move(cluster)),
      uid_(std::move(uid)),
      place_("cluster " + cluster_.name),
      client_(ClientOf(cluster_.name, context.options)) {
  if (client_ == nullptr) {
    groups_.Open(cluster_.name);
  } else {
    using Kind = Deletion::Kind;
    WatchNodes();
    pods_.emplace(context_, client_, place_,
                  Collection{.path = CollectionPath("v1", "pods"),
                             .field_selector = "status.phase!=Succeeded,status.phase!=Failed",
                             .notice_within = context_.options.stale_after},
                  Handle(Kind::kPod));
    for (const KindDefinition& each : context_.kinds.all()) {
      // These kinds are watched only once a node shows that the cluster may have them.
      const bool is_rare = each.kind == Kind::kCustomNodeResource || each.kind == NodePool::kKind ||
                           each.kind == AutoscalerStatus::kKind;
      if (each.kind != Kind::kNode && each.kind != Kind::kPod && !is_rare &&
          !each.kind.in_control_plane)
        WatchRule(each);
    }
    group_sources_.emplace(context_, groups_, client_, cluster_.name, [this] { Review(); });
  }
  doubt_ = Doubt();
  context_.changes.emplace_back(WithDoubt());
}

Member::~Member() { groups_.Close(cluster_.name); }

void Member::Update(Cluster cluster) {
  cluster_ = std::move(cluster);
  context_.changes.emplace_back(WithDoubt());
}

void Member::WarnIfUnread() const {
  if (doubt_ == kNotReadYet) ReportDoubt();
}

const Source* Member::FindTroubled() const {
  for (const std::optional<Source>* each : {&nodes_, &pods_}) {
    if (*each && !(*each)->problem().empty()) return &**each;
  }
  return nullptr;
}

void Member::Save(const std::optional<ClusterInfo>& cached, const SaveLine& save) const {
  Cluster saved = cluster_.implied && cached ? cached->object() : WithDoubt();
  std::erase_if(saved.annotations, [&](const auto& each) {
    return each.first != io::kAutoscalingAnnotation && !context_.kinds.Exports(each.first);
  });
  save("", "clusters", io::Encode(saved));
  if (counts_ && nodes_ && pods_) {
    nodes_->Save(cluster_.name, save);
    pods_->Save(cluster_.name, save);
  }
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    rules_[i].Save(cluster_.name, save);
    const KindDefinition& kind = *rule_kinds_[i];
    // An empty list says that there are none, where a missing file would say nothing.
    if (listed_.contains(&kind) && rules_[i].saved_nothing())
      save(cluster_.name, kind.resource,
           fmt::format(R"({{"apiVersion":{:?},"kind":"{}List","items":[]}})", kind.api_version,
                       kind.kind.name));
  }
}

Source::Handlers Member::Handle(Deletion::Kind kind) {
  const auto decode = [this, cluster = cluster_.name, defined = context_.kinds.Find(kind.name)](
                          const Item& item, const ObjectKey& /*key*/) {
    return Task([this, change = DecodeAs(*defined, item.object, cluster)]() mutable {
      Take(std::move(change));
    });
  };
  const auto remove = [this, kind](const ObjectKey& key) {
    Take(Deletion{kind, cluster_.name, key.first, key.second});
  };
  Source::Handlers handlers{
      .decode = decode, .remove = remove, .health_changed = [this] { Review(); }};
  // An old version of a node may offer room that is gone. That of a pod or a rule still takes some.
  if (kind == Deletion::Kind::kNode) handlers.refuse = remove;
  return handlers;
}

void Member::WatchNodes() {
  nodes_.emplace(context_, client_, place_,
                 Collection{.path = CollectionPath("v1", "nodes"),
                            .notice_within = context_.options.stale_after},
                 Handle(Deletion::Kind::kNode));
}

void Member::WatchRule(const KindDefinition& kind) {
  if (std::ranges::count(rule_kinds_, &kind) > 0) return;
  Collection collection{.path = CollectionPath(kind.api_version, kind.resource)};
  if (!kind.only_name.empty()) collection.field_selector = "metadata.name=" + kind.only_name;
  rules_.emplace_back(context_, client_, place_, std::move(collection), Handle(kind.kind));
  rule_kinds_.push_back(&kind);
}

void Member::Take(Change change) {
  constexpr std::size_t kMostWaitingPods = 10'000;
  if (Node* node = std::get_if<Node>(&change)) return TakeNode(std::move(*node));
  const auto* deletion = std::get_if<Deletion>(&change);
  if (deletion != nullptr && deletion->kind == Deletion::Kind::kNode)
    return DropNode(deletion->name);
  const bool is_pod = deletion != nullptr ? deletion->kind == Deletion::Kind::kPod
                                          : std::holds_alternative<Pod>(change);
  // A pod shrinks a reservation only if it follows the nodes. Those of the first list are old, so
  // they go ahead. Those that come after an outage are new, so they wait.
  (is_pod ? waiting_pods_ : context_.changes).push_back(std::move(change));
  if (counts_ || !has_pods_ || waiting_pods_.size() >= kMostWaitingPods) ReleasePods();
}

void Member::TakeNode(Node node) {
  const auto is_katalysts = [](const auto& annotation) {
    return annotation.first.starts_with("katalyst.kubewharf.io/");
  };
  const auto watch = [&](const ObjectKind& kind) { WatchRule(*context_.kinds.Find(kind.name)); };
  if (std::ranges::any_of(node.annotations, is_katalysts)) watch(ObjectKind::kCustomNodeResource);
  if (HasPoolLabel(node.labels))
    watch(node.labels.contains(NodePool::kLabel) ? NodePool::kKind : AutoscalerStatus::kKind);
  const std::string name = node.name;
  if (!counts_) {
    waiting_nodes_.insert_or_assign(name, std::move(node));
    return;
  }
  counted_nodes_.insert(name);
  groups_.PutNode(node);
  context_.changes.emplace_back(std::move(node));
}

void Member::DropNode(const std::string& name) {
  waiting_nodes_.erase(name);
  if (counted_nodes_.erase(name) == 0) return;
  groups_.RemoveNode(cluster_.name, name);
  context_.changes.emplace_back(Deletion{Deletion::Kind::kNode, cluster_.name, "", name});
}

void Member::ReleasePods() {
  std::ranges::move(waiting_pods_, std::back_inserter(context_.changes));
  waiting_pods_.clear();
}

void Member::Review() {
  if (!nodes_ || !pods_ || !group_sources_) return;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const KindDefinition* kind = rule_kinds_[i];
    if (rules_[i].health() == Source::Health::kWhole && io::IsStored(kind->kind) &&
        listed_.insert(kind).second)
      context_.changes.emplace_back(ListedKind{cluster_.name, std::string(kind->kind.name)});
  }
  const bool whole =
      nodes_->health() == Source::Health::kWhole && pods_->health() == Source::Health::kWhole;
  // The nodes are heard first, so that the cause that is told does not depend on a race.
  const bool failed =
      nodes_->failed() || (pods_->failed() && nodes_->health() != Source::Health::kLoading);
  const bool stops = counts_ && failed;
  const bool returns = !counts_ && whole && doubt_ != kNotReadYet;
  if (!counts_ && whole) StartCounting();
  if (stops) counts_ = false;

  // The cache takes each Cluster for a fresh summary, and ends the reservations that it should
  // show, unless it can follow their pods. So one is put only for news, and beside the nodes.
  const bool has_news = counts_ ? whole : stops || (failed && doubt_ == kNotReadYet);
  if (std::string doubt = has_news ? Doubt() : doubt_; doubt != doubt_) {
    doubt_ = std::move(doubt);
    context_.changes.emplace_back(WithDoubt());
    if (returns) context_.Warn(place_ + ": judged by its nodes again");
    ReportDoubt();
  }
  if (stops) StopCounting();
  if (pods_->health() == Source::Health::kAbsent) has_pods_ = false;

  if (whole) group_sources_->WarnOfProblems();
  if ((counts_ || failed) && !group_sources_->loading()) groups_.Open(cluster_.name);
}

void Member::StartCounting() {
  counts_ = has_pods_ = true;
  groups_.ForgetNodes(cluster_.name);
  for (auto& entry : std::exchange(waiting_nodes_, {})) TakeNode(std::move(entry.second));
  ReleasePods();
}

void Member::StopCounting() {
  for (const std::string& name : std::exchange(counted_nodes_, {}))
    context_.changes.emplace_back(Deletion{Deletion::Kind::kNode, cluster_.name, "", name});
  // A watch tells only what differs. Listing anew spares keeping a copy of every node.
  WatchNodes();
}

std::string Member::Doubt() const {
  if (!nodes_ || !pods_) return "";
  if (!counts_) {
    const Source& cause = nodes_->failed() ? *nodes_ : *pods_;
    if (!cause.failed()) return std::string(kNotReadYet);
    return (cluster_.implied ? "its nodes do not count: " : "judged by its summary: ") +
           cause.problem();
  }
  std::vector<std::string_view> unread;
  for (const Source& source : rules_) {
    if (source.health() == Source::Health::kLost) unread.push_back(source.resource());
  }
  if (unread.empty()) return "";
  return fmt::format("its {} cannot be read, and may not be honoured", fmt::join(unread, ", "));
}

void Member::ReportDoubt() const {
  std::string problem = doubt_;
  const auto lost = std::ranges::find(rules_, Source::Health::kLost, &Source::health);
  if (counts_ && lost != rules_.end()) problem += ": " + lost->problem();
  problem += RemedyFor(problem);
  if (!problem.empty()) context_.Warn(fmt::format("{}: {}", place_, problem));
  if (context_.options.on_member) context_.options.on_member({cluster_.name, uid_, problem});
}

Cluster Member::WithDoubt() const {
  Cluster cluster = cluster_;
  if (!cluster.warning.empty() && !doubt_.empty()) cluster.warning += "; ";
  cluster.warning += doubt_;
  return cluster;
}

}  // namespace placement::kube
