#include <fmt/format.h>

#include <memory>
#include <unordered_map>
#include <utility>
#include <variant>

#include "placement/document.hpp"
#include "placement/io.hpp"
#include "src/core/model/policy.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/kinds/priority_classes.hpp"
#include "src/formats/load/definitions.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/amend.hpp"
#include "src/formats/workloads/interpreter.hpp"
#include "src/formats/workloads/overrides.hpp"
#include "src/formats/workloads/request.hpp"
#include "src/formats/workloads/workloads.hpp"

namespace placement {
namespace io {
namespace {

struct Entry {
  std::variant<DraftRequest, PropagationPolicy, OverridePolicy> content;
  std::optional<PriorityClass> priority_class;  // If the manifest is one.
  std::optional<NamespacedPodGroup> pod_group;  // Likewise.
  std::string name;
  std::optional<Identity> identity;  // None if the name is generated.
  Position position;
};

// All that has been committed, in input order.
struct Contents {
  std::span<const File> files;
  Definitions definitions{files};
  std::vector<DraftRequest> drafts;
  std::vector<std::string> origins;
  std::vector<PropagationPolicy> policies;
  std::vector<OverridePolicy> override_policies;
  std::vector<PriorityClass> priority_classes;
  std::vector<NamespacedPodGroup> pod_groups;
};

// An override policy may follow the manifests that it selects, so their text is kept until the end.
DraftRequest DecodeWithText(const Object& object, std::string_view scheduler_name) {
  DraftRequest draft = DecodeRequest(object, scheduler_name);
  draft.text = draft.unexpanded;
  if (draft.is_manifest && draft.text == nullptr) {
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
    if (IsPolicy(object)) {
      entry.content = DecodePolicy(object);
    } else if (IsOverridePolicy(object)) {
      entry.content = DecodeOverridePolicy(object);
    } else {
      entry.content = DecodeWithText(object, scheduler_name_);
    }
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
      if (auto* policy = std::get_if<OverridePolicy>(&entry.content)) {
        contents_.override_policies.push_back(std::move(*policy));
        continue;
      }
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
void ContinueFromBinding(const Request& binding, Request& request) {
  request.previous = binding.previous;
  request.applied_on = binding.applied_on;
  request.observed_affinity = binding.observed_affinity;
  request.evicting_from = binding.evicting_from;
  request.statuses = binding.statuses;
  request.previous_pod = binding.previous_pod;
  request.suspended = binding.suspended;
  request.finished = request.finished || binding.finished;
  if (request.uid.empty()) request.uid = binding.uid;
  if (request.uncounted.empty() || !binding.IsWorkload()) return;
  request.warnings.push_back("its binding's figures were used, because " +
                             std::exchange(request.uncounted, ""));
  request.replicas = binding.replicas;
  request.pod = binding.pod;
  request.components = binding.components;
}

// A live fleet stores no workloads, but its bindings have been joined with theirs.
std::optional<Workload> FindInFleet(const RequestOptions& options, const ObjectRef& workload) {
  if (const Workload* stored = FindWorkload(options.fleet, workload)) return *stored;
  const Request* binding = options.fleet.FindBinding(workload);
  if (binding == nullptr || !binding->pod || binding->pod->labels.empty()) return std::nullopt;
  return Workload{.pod = *binding->pod,
                  .selector = binding->selector,
                  .labels = binding->labels,
                  .pod_has_priority = true,
                  .finished = binding->finished};
}

Identity IdentifyWorkload(const ObjectRef& workload) {
  return Identify({"Workload", workload.kind, workload.namespace_name, workload.name});
}

// A binding carries no anti-affinity, spread or ports, so it is decided on its workload's template.
// A manifest that stands beside its binding is that template, and no request of its own. Returns
// which of the drafts were used up so.
std::vector<bool> JoinBindings(const RequestOptions& options, Contents& contents) {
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
      if (const auto workload = FindInFleet(options, binding.workload))
        JoinWorkload(*workload, draft);
      continue;
    }
    const DraftRequest& own = drafts[manifest->second];
    used[manifest->second] = true;
    JoinManifest(own, draft);
    binding.overrides = own.request.overrides;
    if (const PropagationPolicy* policy = MatchPolicy(contents.policies, own.request))
      ApplyPolicy(*policy, binding);
    if (own.request.pod && own.request.replicas != binding.replicas && binding.components.empty()) {
      binding.warnings.push_back(fmt::format(
          "its manifest has {}, but the binding's count of {} is what is placed",
          Count(static_cast<std::size_t>(own.request.replicas), "replica"), binding.replicas));
    }
  }
  return used;
}

void AttachOverrides(const Interpreter& interpreter, const PriorityClasses& classes,
                     Contents& contents) {
  if (contents.override_policies.empty()) return;
  const auto book = std::make_shared<const OverrideBook>(
      OverrideBook{std::move(contents.override_policies), interpreter, classes});
  for (DraftRequest& draft : contents.drafts) {
    if (draft.is_manifest && draft.request.IsWorkload())
      draft.request.overrides = OverridesOf(book, draft);
  }
}

LoadedRequests Read(const std::vector<Input>& inputs, const RequestOptions& options) {
  Listing listing = ListFiles(inputs);
  const std::vector<File>& files = listing.files;
  Contents contents{.files = files};
  ReadObjects(files, options.threads,
              [&] { return std::make_unique<RequestSink>(options.scheduler_name, contents); });

  Interpreter interpreter(options);
  for (const bool learns : {true, false}) {
    for (std::size_t i = 0; i < contents.drafts.size(); ++i) try {
        learns ? interpreter.Learn(contents.drafts[i]) : interpreter.Expand(contents.drafts[i]);
      } catch (const InputError& error) {
        throw InputError(error.status().In(contents.origins[i]));
      }
  }

  PriorityClasses classes = options.priority_classes;
  Override(contents.priority_classes, classes);
  PodGroups groups = options.pod_groups;
  Override(contents.pod_groups, groups);
  AttachOverrides(interpreter, classes, contents);

  LoadedRequests loaded{.notes = std::move(listing.notes)};
  loaded.requests.reserve(contents.drafts.size());
  KindCounts skipped;
  const std::vector<bool> joined = JoinBindings(options, contents);
  for (std::size_t i = 0; i < contents.drafts.size(); ++i) {
    if (joined[i]) continue;
    DraftRequest& draft = contents.drafts[i];
    Request& request = draft.request;
    const Request* binding =
        draft.is_manifest ? options.fleet.FindBinding(request.workload) : nullptr;
    const bool amends = options.amend_bindings && binding != nullptr;
    if (draft.is_manifest) {
      if (const PropagationPolicy* policy = MatchPolicy(contents.policies, request)) {
        ApplyPolicy(*policy, request);
      } else if (amends) {
        KeepPlacement(*binding, request);
      } else if (request.IsWorkload() || !request.uncounted.empty()) {
        request.lacks_policy = !contents.policies.empty();
      } else {
        // A PodGroup has had its effect, even if it goes nowhere itself.
        const ObjectRef& ref = request.workload;
        if (!IsPodGroup(ref)) skipped.Add(ref.api_version, ref.kind);
        continue;
      }
      if (binding != nullptr) ContinueFromBinding(*binding, request);
    }
    ResolvePriority(classes, draft);
    if (amends && request.priority == 0) request.priority = binding->priority;
    ThrowIfError(JoinPodGroup(groups, request).In(contents.origins[i]));
    loaded.requests.push_back(std::move(request));
    loaded.origins.push_back(std::move(contents.origins[i]));
  }
  if (options.amend_bindings) AmendBindings(options.fleet, contents.policies, loaded);
  if (skipped.total() > 0) {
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
