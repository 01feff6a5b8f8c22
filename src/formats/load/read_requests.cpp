#include <fmt/format.h>

#include <memory>
#include <unordered_map>
#include <utility>
#include <variant>

#include "cache/workloads/observed.hpp"
#include "placement/document.hpp"
#include "placement/io.hpp"
#include "placement/model/device_claim.hpp"
#include "placement/model/storage.hpp"
#include "src/core/model/policy.hpp"
#include "src/core/model/totals.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/kinds/priority_classes.hpp"
#include "src/formats/load/definitions.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/amend.hpp"
#include "src/formats/workloads/interpreter.hpp"
#include "src/formats/workloads/request.hpp"
#include "src/formats/workloads/workloads.hpp"

namespace placement {
namespace io {
namespace {

struct Entry {
  std::variant<DraftRequest, PropagationPolicy, ChangeBatch> content;  // The last has a rule.
  std::optional<PriorityClass> priority_class;                         // If the manifest is one.
  std::optional<NamespacedPodGroup> pod_group;                         // Likewise.
  ChangeBatch claimable;  // The manifest as a stored object, if pods can use one of its kind.
  std::string name;
  std::optional<Identity> identity;  // None if the name is generated.
  Position position;
};

// All that has been committed, in input order.
// An object that pods can claim, with its position among the drafts.
using Claimable = std::pair<std::size_t, StoredObject>;

struct Contents {
  std::span<const File> files;
  Definitions definitions{files};
  std::vector<DraftRequest> drafts;
  std::vector<std::string> origins;
  std::vector<PropagationPolicy> policies;
  ChangeBatch rules;  // Override policies and interpreter scripts.
  std::vector<PriorityClass> priority_classes;
  std::vector<NamespacedPodGroup> pod_groups;
  std::vector<Claimable> claimable;
};

bool IsClaimable(const ObjectKind& kind) {
  return kind == PersistentVolumeClaim::kKind || kind == PersistentVolume::kKind ||
         kind == StorageClass::kKind || kind == ResourceClaim::kKind ||
         kind == ResourceClaimTemplate::kKind || kind == DeviceClass::kKind;
}

// A rule may follow the manifests that it bears on, so their text is kept until the end.
DraftRequest DecodeWithText(const Object& object, std::string_view scheduler_name) {
  DraftRequest draft = DecodeRequest(object, scheduler_name);
  if (draft.is_manifest) {
    auto text = std::make_shared<Tree>();
    object.CopyTo(*text);
    draft.text = std::move(text);
  }
  return draft;
}

class RequestSink final : public Sink {
 public:
  RequestSink(std::string_view scheduler_name, Contents& contents)
      : scheduler_name_(scheduler_name), contents_(contents) {}

  void Clear() override { entries_.clear(); }

  void Decode(const Object& object, Position position) override {
    Entry entry{.name = Describe(object), .position = position};
    const KindDefinition* kind = KindTable::BuiltIn().Find(object);
    if (IsPolicy(object)) {
      entry.content = DecodePolicy(object);
    } else if (kind != nullptr && Interpreter::IsRule(kind->kind)) {
      kind->decode(object, "", entry.content.emplace<ChangeBatch>());
    } else {
      entry.content = DecodeWithText(object, scheduler_name_);
    }
    if (kind != nullptr && IsClaimable(kind->kind) && !object.metadata()["name"].empty())
      kind->decode(object, "", entry.claimable);
    if (IsPriorityClass(object)) entry.priority_class = DecodePriorityClass(object);
    if (IsPodGroup(object)) entry.pod_group = DecodePodGroup(object);
    if (const Value name = object.metadata()["name"]; !name.empty()) {
      entry.identity = Identify({object.group(), object.kind(), object.Namespace(), name.Text()});
    }
    entries_.push_back(std::move(entry));
  }

  void Commit() override {
    for (Entry& entry : entries_) {
      if (entry.identity) {
        const auto first = contents_.definitions.Add(*entry.identity, entry.position);
        if (first) contents_.definitions.FailTwice(entry.name, *first, entry.position);
      }
      if (entry.priority_class) contents_.priority_classes.push_back(*entry.priority_class);
      if (entry.pod_group) contents_.pod_groups.push_back(*entry.pod_group);
      if (auto* policy = std::get_if<PropagationPolicy>(&entry.content)) {
        contents_.policies.push_back(std::move(*policy));
        continue;
      }
      if (auto* rule = std::get_if<ChangeBatch>(&entry.content)) {
        contents_.rules.push_back(std::move(rule->front()));
        continue;
      }
      for (Change& each : entry.claimable)
        contents_.claimable.emplace_back(contents_.drafts.size(),
                                         std::get<StoredObject>(std::move(each)));
      contents_.drafts.push_back(std::get<DraftRequest>(std::move(entry.content)));
      contents_.origins.push_back(fmt::format(
          "{}: {}", contents_.files[entry.position.file].Place(entry.position.line), entry.name));
    }
  }

 private:
  std::string_view scheduler_name_;
  Contents& contents_;
  std::vector<Entry> entries_;
};

// A manifest says what is wanted; its binding says how things stand.
void ContinueFromBinding(const Request& binding, DraftRequest& manifest) {
  Request& request = manifest.request;
  request.previous = binding.previous;
  request.applied_on = binding.applied_on;
  request.observed_affinity = binding.observed_affinity;
  request.evicting_from = binding.evicting_from;
  request.statuses = binding.statuses;
  request.placed_as = binding.placed_as;
  request.suspended = binding.suspended;
  request.finished = request.finished || binding.finished;
  if (request.uid.empty()) request.uid = binding.uid;
  if (request.uncounted.empty() || manifest.script_failed || !binding.IsWorkload()) return;
  NoteUnreadWorkload(std::exchange(request.uncounted, ""), request);
  request.replicas = binding.replicas;
  request.pod = binding.pod;
  request.components = binding.components;
}

// Without a binding, the members themselves say how things stand.
void ContinueWithoutBinding(const Snapshot& fleet, Request& manifest) {
  if (!manifest.IsWorkload() || !detail::ContinueFromMembers(detail::Access::Data(fleet), manifest))
    return;
  const std::int64_t running = SumOf(manifest.previous);
  if (!manifest.observed || manifest.previous.size() < 2 || running <= manifest.replicas) return;
  manifest.warnings.push_back(
      fmt::format("the workload runs {} replicas in {} clusters, and the manifest's count of {} is "
                  "taken as the total for all of them; if each cluster gets this manifest, give "
                  "one cluster at a time as --fleet",
                  running, manifest.previous.size(), manifest.replicas));
}

// A host may have given the cache a binding with a whole template, and no manifest.
void JoinFromFleet(const Snapshot& fleet, const Interpreter& interpreter, DraftRequest& binding) {
  const ObjectRef& ref = binding.request.workload;
  if (const Workload* stored = interpreter.FindWorkload(ref))
    return interpreter.Join(*stored, binding);
  const Request* known = fleet.FindBinding(ref);
  if (known != nullptr && known->pod && !known->pod->labels.empty())
    JoinManifest({.request = *known, .pod_has_priority = true}, binding);
}

Identity IdentifyWorkload(const ObjectRef& workload) {
  return Identify({"Workload", workload.kind, workload.namespace_name, workload.name});
}

// A binding carries no anti-affinity, spread or ports, so it is decided on its workload's template.
// A manifest that stands beside its binding is that template, and no request of its own. Returns
// which of the drafts were used up so.
std::vector<bool> JoinBindings(const Snapshot& fleet, const Interpreter& interpreter,
                               const PolicyIndex& policies, Contents& contents) {
  std::vector<DraftRequest>& drafts = contents.drafts;
  std::vector<bool> used(drafts.size());
  std::unordered_map<Identity, std::size_t, Identity::Hash> manifests;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    const ObjectRef& ref = drafts[i].request.workload;
    const Request& each = drafts[i].request;
    if (drafts[i].is_manifest && (each.IsWorkload() || !each.uncounted.empty()))
      manifests.emplace(IdentifyWorkload(ref), i);
  }
  for (DraftRequest& draft : drafts) {
    Request& binding = draft.request;
    if (!binding.binding) continue;
    const auto manifest = manifests.find(IdentifyWorkload(binding.workload));
    if (manifest == manifests.end()) {
      JoinFromFleet(fleet, interpreter, draft);
      continue;
    }
    const DraftRequest& own = drafts[manifest->second];
    used[manifest->second] = true;
    interpreter.Join({.manifest = own.text}, draft);
    // A binding without figures of its own has nothing to fall back on.
    if (own.script_failed || !binding.IsWorkload()) binding.uncounted = own.request.uncounted;
    if (const PropagationPolicy* policy = policies.Match(own.request))
      ApplyPolicy(*policy, binding);
    if (own.request.pod && own.request.replicas != binding.replicas && binding.components.empty()) {
      binding.warnings.push_back(fmt::format(
          "its manifest has {}, but the binding's count of {} is what is placed",
          Count(static_cast<std::size_t>(own.request.replicas), "replica"), binding.replicas));
    }
  }
  return used;
}

void ExpandManifests(Interpreter& interpreter, Contents& contents) {
  for (const Change& rule : contents.rules) interpreter.Apply(rule);
  for (const bool learns : {true, false}) {
    for (std::size_t i = 0; i < contents.drafts.size(); ++i) {
      DraftRequest& draft = contents.drafts[i];
      try {
        if (draft.is_manifest) learns ? interpreter.Learn(draft) : interpreter.Expand(draft);
      } catch (const InputError& error) {
        throw InputError(error.status().In(contents.origins[i]));
      }
    }
  }
}

// Of the claims, classes and the like among the manifests, those that go to the members too. Null
// if there are none. `with_dependencies` is for a workload whose volume claims follow it.
std::shared_ptr<const ObjectSet> PropagatedOf(const Contents& contents, const PolicyIndex& policies,
                                              bool with_dependencies) {
  std::vector<StoredObject> objects;
  for (const auto& [position, object] : contents.claimable) {
    if (contents.policies.empty() || policies.Match(contents.drafts[position].request) != nullptr ||
        (with_dependencies && object.kind() == PersistentVolumeClaim::kKind))
      objects.push_back(object);
  }
  return objects.empty() ? nullptr : std::make_shared<const ObjectSet>(std::move(objects));
}

LoadedRequests Read(const std::vector<Input>& inputs, const RequestOptions& options) {
  Listing listing = ListFiles(inputs);
  const std::vector<File>& files = listing.files;
  Contents contents{.files = files};
  ReadObjects(files, options.threads,
              [&] { return std::make_unique<RequestSink>(options.scheduler_name, contents); });

  PriorityClasses classes = options.priority_classes;
  Override(contents.priority_classes, classes);
  PodGroups groups = options.pod_groups;
  Override(contents.pod_groups, groups);
  Interpreter interpreter(options.fleet, classes, options.scheduler_name);
  ExpandManifests(interpreter, contents);
  const PolicyIndex policies(contents.policies);

  const auto propagated = PropagatedOf(contents, policies, false);
  const auto with_dependencies = PropagatedOf(contents, policies, true);
  const bool any_with_dependencies =
      std::ranges::any_of(contents.policies, &PropagationPolicy::propagates_dependencies);

  LoadedRequests loaded{.notes = std::move(listing.notes)};
  loaded.requests.reserve(contents.drafts.size());
  KindCounts skipped;
  const std::vector<bool> joined = JoinBindings(options.fleet, interpreter, policies, contents);
  for (std::size_t i = 0; i < contents.drafts.size(); ++i) {
    if (joined[i]) continue;
    DraftRequest& draft = contents.drafts[i];
    Request& request = draft.request;
    const Request* binding =
        draft.is_manifest ? options.fleet.FindBinding(request.workload) : nullptr;
    const bool amends = options.amend_bindings && binding != nullptr;
    if (draft.is_manifest) {
      if (const PropagationPolicy* policy = policies.Match(request)) {
        ApplyPolicy(*policy, request);
      } else if (amends) {
        KeepPlacement(*binding, request);
      } else if (request.IsWorkload() || !request.uncounted.empty()) {
        request.lacks_policy = !contents.policies.empty();
      } else {
        // A PodGroup has had its effect, even if it goes nowhere itself. So has a claim that goes
        // wherever its workloads do.
        const ObjectRef& ref = request.workload;
        const bool follows =
            (contents.policies.empty() ||
             (any_with_dependencies && ref.kind == PersistentVolumeClaim::kKind.name)) &&
            std::ranges::binary_search(contents.claimable, i, {}, &Claimable::first);
        if (!IsPodGroup(ref) && !follows) skipped.Add(ref.api_version, ref.kind);
        continue;
      }
      if (binding != nullptr) ContinueFromBinding(*binding, draft);
    }
    request.propagated = request.propagates_dependencies ? with_dependencies : propagated;
    ResolvePriority(classes, draft);
    if (draft.is_manifest && binding == nullptr) ContinueWithoutBinding(options.fleet, request);
    if (amends && request.priority == 0) request.priority = binding->priority;
    ThrowIfError(JoinPodGroup(groups, request).In(contents.origins[i]));
    loaded.requests.push_back(std::move(request));
    loaded.origins.push_back(std::move(contents.origins[i]));
  }
  if (options.amend_bindings)
    AmendBindings(options.fleet, contents.policies, interpreter.JoinAgain(options.fleet), loaded);
  if (skipped.total() > 0 && contents.policies.empty()) {
    loaded.notes.push_back(fmt::format("skipped {} without pods{}",
                                       Count(skipped.total(), "object"), skipped.NameCustom()));
  } else if (skipped.total() > 0) {
    loaded.notes.push_back(fmt::format("skipped {} that no policy selects: {}",
                                       Count(skipped.total(), "object"), skipped.ToString()));
  }
  return loaded;
}

}  // namespace
}  // namespace io

Status CheckRequests(const Engine& engine, const LoadedRequests& loaded) {
  for (std::size_t i = 0; i < loaded.requests.size(); ++i) {
    const Request& request = loaded.requests[i];
    const Status status = engine.Validate(request);
    if (status.ok()) continue;
    // The field at fault may be the policy's.
    const bool from_policy = !request.binding && !request.policy.empty();
    return status.In(from_policy ? "with policy " + request.policy : "").In(loaded.origins[i]);
  }
  return {};
}

Result<LoadedRequests> ReadRequests(const std::vector<Input>& inputs,
                                    const RequestOptions& options) {
  return io::CatchInputError([&] { return io::Read(inputs, options); });
}

}  // namespace placement
