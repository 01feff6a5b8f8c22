#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "src/formats/workloads/interpreter.hpp"
#include "src/karmada/feed/policy_book.hpp"
#include "src/karmada/feed/source.hpp"
#include "src/karmada/feed/workload_kinds.hpp"

namespace placement::kube {

// The control plane's bindings, each joined with the workload and the policy that it names.
class BindingBook {
 public:
  // `start` is the cache before the feed has changed it.
  BindingBook(FeedContext& context, const Snapshot& start);

  // For a source of ResourceBindings or of ClusterResourceBindings.
  [[nodiscard]] Source::Handlers Handle();
  // Each of these has the bindings that it bears on joined again.
  void SetKnown(const LoadedFleet& known);
  void HearOfRule(const Change& change);             // An override policy or an interpreter script.
  void SetDoubtOfRules(const std::string& problem);  // Why they cannot be read; empty if they can.

  // Adds to the round's changes. Announce tells of them, once they have been applied.
  void Settle();
  void Announce();
  // Whether a binding still waits for word of its workload.
  [[nodiscard]] bool waits() const { return !unsettled_.empty() || !waiting_.empty(); }

  void Save(const SaveLine& save) const;

 private:
  using WorkloadKey = std::pair<const WorkloadKind*, ObjectKey>;

  struct Template {
    io::Workload workload;
    std::size_t hash = 0;  // Of the manifest, which has no status.
    std::int64_t version = 0;
  };
  using SharedTemplate = std::shared_ptr<const Template>;

  struct Binding {
    ObjectRef ref;
    std::string json;
    Status error;
    bool warned = false;  // Its source has already warned of `error`.
    io::DraftRequest draft;
    WorkloadKind* kind = nullptr;
    std::int64_t workload_version = 0;  // That the binding was made from; 0 if it does not say.
    std::optional<ObjectKey> policy;
    std::string own_rules;
    std::string policy_rules;    // Those that `draft` has from the policy.
    std::string policy_warning;  // Of any that it may lack.

    std::optional<ObjectRef> cached;  // The workload that the cache has it under.
    SharedTemplate joined;            // What it was last announced with.
    Labels labels;                    // Its workload's, which override policies select by.
    std::size_t rules_revision = 0;
    bool names_pod_group = false;
    bool is_news = true;
    bool asked = false;     // A GET has been made since it named this version.
    SharedTemplate answer;  // Of the GET, until the watch has word of the workload.
  };

  struct Announcement {
    ObjectKey key;
    ObjectRef ref;
    std::optional<Request> request;
    bool deleted = false;
  };

  static Binding DecodeEntry(const Item& item);
  static SharedTemplate DecodeTemplate(const io::Object& object);
  static SharedTemplate Unread(std::string problem);
  static WorkloadKey WorkloadOf(const Binding& binding);

  // With only what scheduling reads, and with `added` among its annotations.
  static std::string Trimmed(const Binding& binding, const Labels& added);

  void FollowPolicy(Binding& binding) const;
  void HearOfPolicies();
  void HearOfKind(const WorkloadKind& kind);
  void JoinAllAgain();
  [[nodiscard]] Request Joined(const Binding& binding, const io::Workload& workload) const;
  void Store(Binding& binding, Request request);
  // The workload as a line for an export, or else why it cannot be exported.
  [[nodiscard]] Result<std::string> Exported(const Binding& binding) const;
  void Put(const ObjectKey& key, Binding binding);
  void Remove(const ObjectKey& key);
  void Unlink(const ObjectKey& key, Binding& binding);

  const Source& SourceOf(const WorkloadKind& kind);
  void SetWorkload(const WorkloadKey& key, const SharedTemplate& workload);
  // Null while it is not known yet.
  SharedTemplate Look(const ObjectKey& key, Binding& binding);
  void Ask(const ObjectKey& key, const WorkloadKey& workload);
  [[nodiscard]] SharedTemplate Fetch(const WorkloadKey& workload) const;

  FeedContext& context_;
  std::map<ObjectKey, Binding> bindings_;  // A ClusterResourceBinding has no namespace.
  std::map<WorkloadKey, SharedTemplate> workloads_;
  std::set<std::pair<WorkloadKey, ObjectKey>> named_by_;
  std::set<ObjectKey> unsettled_;
  // For a list or, with a token, for a GET, which is not made once its token is dropped.
  std::map<ObjectKey, std::shared_ptr<void>> waiting_;
  std::vector<Announcement> announcements_;
  std::map<const WorkloadKind*, Source> sources_;
  PolicyBook policies_{context_};
  io::Interpreter interpreter_;
  LoadedFleet known_;
  bool rules_changed_ = false;
  std::string doubt_of_rules_;
  WorkloadKinds kinds_;
  TaskQueue fetcher_;
};

}  // namespace placement::kube
