#include "src/formats/workloads/interpreter.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <variant>
#include "cache/fleet_data.hpp"
#include "src/core/model/template_change.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/descriptions.hpp"
#include "src/formats/workloads/overrides.hpp"

namespace placement::io {

namespace {

bool PatchesMetadata(const StoredObject& policy) {
  return std::ranges::any_of(PolicyIn(policy).rules, [](const OverridePolicy::Rule& rule) {
    return std::ranges::any_of(rule.patches, [](const auto& patch) {
      return patch.path.starts_with("/metadata/labels") || patch.path == "/metadata";
    });
  });
}

}  // namespace

Interpreter::Interpreter(const Snapshot& fleet, PriorityClasses classes, std::string scheduler_name)
    : objects_(detail::Access::Data(fleet).objects),
      options_(detail::Access::Data(fleet).options),
      scheduler_name_(std::move(scheduler_name)) {
  SetPriorityClasses(std::move(classes));
}

bool Interpreter::IsRule(const ObjectKind& kind) {
  return kind == OverridePolicy::kKind || kind == ClusterOverridePolicy::kKind ||
         kind == Customization::kKind;
}

void Interpreter::Apply(const Change& change) {
  const auto* object = std::get_if<StoredObject>(&change);
  const auto* deletion = std::get_if<Deletion>(&change);
  if (object == nullptr && deletion == nullptr) return;
  const ObjectKind& kind = object != nullptr ? object->kind() : deletion->kind;
  if (!IsRule(kind) && kind != StoredWorkload::kKind) return;
  object != nullptr ? objects_.Put(*object)
                    : objects_.Erase(kind, deletion->namespace_name, deletion->name);
  if (IsRule(kind)) {
    rules_changed_ = true;
    policies_.erase(object != nullptr ? std::string(object->namespace_name())
                                      : deletion->namespace_name);
    scripts_.reset();
  } else if (object != nullptr) {
    changed_workloads_.push_back(
        RefOf(Object(Value(*object->As<StoredWorkload>()->workload.manifest))));
  }
}

void Interpreter::Learn(const DraftRequest& manifest) {
  const Object object{Value(*manifest.text)};
  const ObjectRef& ref = manifest.request.workload;
  if (object.kind().ends_with("TrainingRuntime")) {
    objects_.Put(StoredWorkload::Of(ref, {.manifest = manifest.text}));
  } else if (object.Is("autoscaling", "HorizontalPodAutoscaler") ||
             object.Is("autoscaling.karmada.io", "FederatedHPA")) {
    const Value target = object.spec()["scaleTargetRef"];
    auto& [least, most] =
        replica_ranges_[{target["kind"].String(), ref.namespace_name, target["name"].String()}];
    least = std::max(least, DecodeCount(object.spec()["minReplicas"], 1));
    most = std::max(most, object.spec()["maxReplicas"].Int32());
  }
}

void Interpreter::SetPriorityClasses(PriorityClasses classes) {
  classes_ = std::make_shared<const PriorityClasses>(std::move(classes));
}

bool Interpreter::Counts(std::string_view api_version, std::string_view kind) const {
  if (IsPlainWorkload(api_version, kind)) return true;
  if (const WorkloadDescription* own =
          FindDescription(options_.OrDefault().workload_kinds, api_version, kind))
    return !own->pod_sets.empty();
  const std::shared_ptr<const Scripts> scripts = ScriptsFor(api_version, kind);
  return (scripts != nullptr && scripts->counts()) || IsBuiltInWorkload(api_version, kind);
}

std::size_t Interpreter::RevisionFor(const ObjectRef& workload, const Labels& labels) const {
  const std::shared_ptr<const Scripts> scripts = ScriptsFor(workload.api_version, workload.kind);
  return RevisionOf(PoliciesFor(workload, labels)) ^ (scripts != nullptr ? scripts->revision : 0);
}

const Workload* Interpreter::FindWorkload(const ObjectRef& ref) const {
  if (objects_.empty()) return nullptr;
  const StoredWorkload key = StoredWorkload::Of(ref);
  const auto* stored = Objects(objects_).Find<StoredWorkload>(key.namespace_name, key.name);
  return stored != nullptr ? &stored->workload : nullptr;
}

void Interpreter::Expand(DraftRequest& manifest, bool whole) const {
  Request& request = manifest.request;
  const Object object{Value(*manifest.text)};
  PodCounter counter = CounterFor(object);
  counter.whole = whole;
  counter.Count(object, manifest);
  if (!request.IsWorkload()) return;
  DropControlPlaneTraits(object, manifest.is_abridged, request);
  if (std::vector<StoredObject> policies = PoliciesFor(request.workload, request.labels);
      !policies.empty())
    request.overrides = MakeOverrides(std::move(policies), std::move(counter), classes_, manifest);

  // An autoscaler leaves a workload alone that has been scaled to zero.
  if (request.replicas == 0 || replica_ranges_.empty()) return;
  const auto range = replica_ranges_.find(
      {request.workload.kind, request.workload.namespace_name, request.workload.name});
  if (range == replica_ranges_.end()) return;
  request.replicas = std::max(request.replicas, range->second.first);
  request.max_replicas = range->second.second;
}

void Interpreter::Join(const Workload& workload, DraftRequest& binding) const {
  Request& request = binding.request;
  const ObjectRef& ref = request.workload;
  if (workload.manifest != nullptr) {
    try {
      DraftRequest manifest = DecodeRequest(Object(Value(*workload.manifest)), scheduler_name_);
      manifest.text = workload.manifest;
      manifest.is_abridged = workload.is_abridged;
      Expand(manifest, !HasCount(request));
      ThrowIfError(Validate(manifest.request));
      JoinManifest(manifest, binding);
    } catch (const InputError& error) {
      NoteUnreadWorkload(error.status().ToString(), request);
    }
  } else if (!Counts(ref.api_version, ref.kind)) {
    if (request.IsWorkload())
      NoteUnreadWorkload(
          fmt::format("the pods of a {} of {} are not known", ref.kind, Quote(ref.api_version)),
          request);
  } else if (request.IsWorkload() || !IsPlainWorkload(ref.api_version, ref.kind)) {
    NoteUnreadWorkload(workload.problem, request);
  }
  ResolvePriority(*classes_, binding);
}

std::vector<Request> Interpreter::JoinAgain(const Snapshot& fleet) const {
  std::set<const Request*> touched;
  std::vector<Request> joined;
  const auto join = [&](const Request* binding) {
    const Workload* workload = binding != nullptr ? FindWorkload(binding->workload) : nullptr;
    if (workload == nullptr || !touched.insert(binding).second) return;
    DraftRequest draft{.request = *binding, .has_priority = binding->priority != 0};
    Join(*workload, draft);
    Request& next = joined.emplace_back(std::move(draft.request));
    WarnOfPodGroup(next);
    if (next.placed_as == nullptr && !HasOnlyFigures(*binding) &&
        (TemplateChanged(*binding, next) || OverridesChanged(*binding, next)))
      next.placed_as = std::make_shared<const Request>(*binding);
  };
  for (const ObjectRef& workload : changed_workloads_) join(fleet.FindBinding(workload));
  if (!rules_changed_) return joined;
  const Interpreter before(fleet, {});
  for (const Request* binding : fleet.Bindings()) {
    if (before.RevisionFor(binding->workload, binding->labels) !=
        RevisionFor(binding->workload, binding->labels))
      join(binding);
  }
  return joined;
}

const Interpreter::Policies& Interpreter::PoliciesOf(const std::string& namespace_name) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = policies_.try_emplace(namespace_name);
  Policies& policies = entry->second;
  if (!is_new) return policies;
  if (const auto* group = objects_.Find(
          namespace_name.empty() ? ClusterOverridePolicy::kKind : OverridePolicy::kKind,
          namespace_name))
    group->ForEach(
        [&](const std::string& /*name*/, const auto& each) { policies.all.push_back(*each); });
  std::ranges::sort(policies.all, {}, &StoredObject::name);
  for (const StoredObject& each : policies.all)
    policies.index.Add(namespace_name, PolicyIn(each).resource_selectors);
  return policies;
}

std::vector<StoredObject> Interpreter::PoliciesFor(const ObjectRef& workload,
                                                   const Labels& labels) const {
  std::vector<StoredObject> found;
  if (!objects_.Knows(OverridePolicy::kKind.name) &&
      !objects_.Knows(ClusterOverridePolicy::kKind.name))
    return found;
  const auto add = [&](const Policies& policies, const Labels* seen) {
    for (const std::size_t at : policies.index.Candidates(workload, seen)) {
      const OverridePolicy& policy = PolicyIn(policies.all[at]);
      if (!policy.rules.empty() && RankOf(policy, workload, seen) > 0)
        found.push_back(policies.all[at]);
    }
  };
  add(PoliciesOf(""), &labels);
  // A namespace's policies see the labels as the cluster-wide ones leave them.
  if (!workload.namespace_name.empty())
    add(PoliciesOf(workload.namespace_name),
        std::ranges::any_of(found, PatchesMetadata) ? nullptr : &labels);
  return found;
}

std::shared_ptr<const Scripts> Interpreter::ScriptsFor(std::string_view api_version,
                                                       std::string_view kind) const {
  if (!objects_.Knows(Customization::kKind.name)) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (!scripts_) {
    auto& by_kind = scripts_.emplace();
    for (const Customization* each : Objects(objects_).List<Customization>()) {
      std::shared_ptr<Scripts>& scripts = by_kind[{each->api_version, each->kind}];
      if (scripts == nullptr) scripts = std::make_shared<Scripts>();
      scripts->Add(*each);
    }
  }
  const auto found = scripts_->find(KindKey(api_version, kind));
  return found != scripts_->end() ? found->second : nullptr;
}

PodCounter Interpreter::CounterFor(const Object& object) const {
  PodCounter counter{.scheduler_name = scheduler_name_,
                     .scripts = ScriptsFor(object.api_version(), object.kind())};
  if (const WorkloadDescription* own =
          FindDescription(options_.OrDefault().workload_kinds, object.api_version(), object.kind()))
    counter.description = *own;
  if (const std::optional<ObjectRef> ref = RuntimeOf(object)) {
    if (const Workload* runtime = FindWorkload(*ref)) counter.runtime = runtime->manifest;
  }
  return counter;
}

}  // namespace placement::io
