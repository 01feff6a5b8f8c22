#include "src/formats/workloads/workloads.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <utility>
#include "src/core/model/template_change.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/member_pod.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {

namespace {

// Whether a binding's replicaRequirements were made from another template than `pod`. Karmada's
// versions differ in how they add up sidecars, overhead and pod-level resources, so for such a pod
// a different sum proves nothing.
bool IsStale(const PodTemplate& requirements, const PodTemplate& pod) {
  const PodSpec& spec = pod.spec;
  const bool plain = spec.overhead.empty() && spec.requests.empty() && spec.limits.empty() &&
                     std::ranges::none_of(spec.init_containers, &Container::sidecar);
  return plain && EffectiveRequests(requirements.spec) != EffectiveRequests(spec) &&
         TemplateChanged(requirements, pod);
}

void AddOnce(const std::string& warning, Request& request) {
  if (std::ranges::count(request.warnings, warning) == 0) request.warnings.push_back(warning);
}

void RestoreFigures(Request& binding) {
  const std::shared_ptr<const Figures> figures = std::exchange(binding.figures, nullptr);
  if (figures == nullptr) return;
  binding.replicas = figures->replicas;
  binding.pod = figures->pod;
  binding.components = figures->components;
  binding.groups = binding.on_every_node = binding.transient = false;
  binding.exclusive.reset();
}

void TakeTemplate(const PodTemplate& pod, Request& binding) {
  if (!binding.components.empty()) {
    binding.components.front().pod = pod;
    return;
  }
  if (binding.pod && binding.placed_as == nullptr && IsStale(*binding.pod, pod))
    binding.placed_as = std::make_shared<const Request>(binding);
  binding.pod = pod;
}

void TakePodSets(const Request& manifest, Request& binding) {
  binding.figures =
      std::make_shared<const Figures>(Figures{binding.replicas, binding.pod, binding.components});
  binding.pod = manifest.pod;
  binding.components = manifest.components;
  binding.groups = manifest.groups;
  binding.exclusive = manifest.exclusive;
  binding.on_every_node = manifest.on_every_node;
  binding.transient = manifest.transient;
  if (!manifest.pod && !manifest.groups) binding.replicas = 0;
}

// Copies the members of `object` that `keeps` lets through.
void CopyMembers(Value object, Tree& tree, const auto& keeps) {
  for (const Value member : object.Members()) {
    if (!keeps(member.key())) continue;
    tree.SetKey(member.key());
    member.CopyTo(tree);
  }
}

}  // namespace

Workload Workload::Of(const Object& object, bool is_abridged) {
  auto tree = std::make_shared<Tree>();
  const auto open = [&](std::string_view key) {
    tree->SetKey(key);
    return tree->Add(Type::kObject);
  };
  const Tree::Index root = open("");
  for (const auto& [key, text] :
       {std::pair("apiVersion", object.api_version()), std::pair("kind", object.kind())}) {
    tree->SetKey(key);
    tree->Add(Type::kString, text);
  }
  const Tree::Index metadata = open("metadata");
  CopyMembers(object.metadata(), *tree, [](std::string_view key) {
    return key == "namespace" || key == "name" || key == "uid" || key == "labels";
  });
  const Tree::Index annotations = open("annotations");
  CopyMembers(object.metadata()["annotations"], *tree, [](std::string_view key) {
    return key != "kubectl.kubernetes.io/last-applied-configuration";
  });
  tree->Close(annotations);
  tree->Close(metadata);
  CopyMembers(object.root(), *tree, [](std::string_view key) {
    return key != "apiVersion" && key != "kind" && key != "metadata" && key != "status";
  });
  if (object.Is("batch", "Job")) {
    const Tree::Index status = open("status");
    CopyMembers(object.status(), *tree, [](std::string_view key) { return key == "conditions"; });
    tree->Close(status);
  }
  tree->Close(root);
  return {.manifest = std::move(tree), .is_abridged = is_abridged};
}

StoredWorkload StoredWorkload::Of(const ObjectRef& ref, Workload workload) {
  return {ref.namespace_name.empty() ? "default" : ref.namespace_name,
          IsPlainWorkload(ref.api_version, ref.kind)
              ? ref.kind + '/' + ref.name
              : fmt::format("{}.{}/{}", ref.kind, GroupOf(ref.api_version), ref.name),
          std::move(workload)};
}

ObjectRef RefOf(const Object& object) {
  return {std::string(object.api_version()), std::string(object.kind()), object.Namespace(),
          object.Name()};
}

bool MayBeControlPlaneWorkload(const Object& object) {
  const Value metadata = object.metadata();
  if (object.group().empty() && object.kind() != "Pod" && object.kind() != "ReplicationController")
    return false;
  if (metadata["name"].empty() || metadata["annotations"]["work.karmada.io/name"].present())
    return false;
  const bool may_be_members = object.Is("apps", "DaemonSet") ||
                              (object.Is("", "Pod") && !object.spec()["nodeName"].empty());
  return !may_be_members || metadata["annotations"][kFormatAnnotation].present() ||
         metadata["labels"]["propagationpolicy.karmada.io/permanent-id"].present() ||
         metadata["labels"]["clusterpropagationpolicy.karmada.io/permanent-id"].present();
}

bool IsMemberWorkload(const Object& object) {
  return object.kind() != "Pod" && IsPlainWorkload(object.api_version(), object.kind()) &&
         !object.metadata()["name"].empty();
}

std::optional<MemberWorkload> DecodeMemberWorkload(const Object& object,
                                                   std::string_view cluster) try {
  if (FindController(object.metadata())) return std::nullopt;
  Request request = DecodeRequest(object, "").request;
  if (request.finished || !request.pod || object.spec()["suspend"].Bool() ||
      !Validate(request).ok())
    return std::nullopt;
  return MemberWorkload{std::string(cluster),
                        request.workload.namespace_name,
                        MemberWorkload::NameOf(request.workload),
                        request.workload,
                        request.replicas,
                        *std::move(request.pod),
                        std::move(request.selector)};
} catch (const InputError&) {
  return std::nullopt;
}

Deletion DeletionOfMemberWorkload(const Object& object, std::string_view cluster) {
  return {MemberWorkload::kKind, std::string(cluster), object.Namespace(),
          MemberWorkload::NameOf(RefOf(object))};
}

void DropControlPlaneTraits(const Object& object, bool is_abridged, Request& request) {
  if (!request.pod) return;
  // Each member's API server makes these anew from the uid of its own copy.
  if (object.Is("batch", "Job") && !object.spec()["manualSelector"].Bool()) {
    for (const char* key : {"controller-uid", "batch.kubernetes.io/controller-uid"}) {
      if (request.selector && request.selector->match_labels.contains(key))
        request.selector.reset();
      request.pod->labels.erase(key);
    }
  }
  // Version 1 of the export folder kept no security settings, so their absence proves nothing.
  if (is_abridged && !object.metadata()["annotations"][kFormatAnnotation].present())
    request.pod->spec.security = std::make_shared<const PodSecurity>(PodSecurity{.known = false});
}

bool HasCount(const Request& binding) {
  const auto counts = [](const auto& it) {
    return it.components.size() <= 1 && (it.replicas > 0 || it.pod.has_value());
  };
  return IsPlainWorkload(binding.workload.api_version, binding.workload.kind) ||
         (binding.figures != nullptr ? counts(*binding.figures) : counts(binding));
}

void JoinManifest(const DraftRequest& manifest, DraftRequest& binding) {
  const Request& own = manifest.request;
  Request& request = binding.request;
  RestoreFigures(request);
  request.labels = own.labels;
  request.annotations = own.annotations;
  request.overrides = nullptr;
  if (!own.uncounted.empty()) return NoteUnreadWorkload(own.uncounted, request);
  if (own.on_every_node && HasCount(request))
    return NoteUnreadWorkload("it has a pod for each node, and the binding has a count", request);

  if (own.pod && IsPlainWorkload(request.workload.api_version, request.workload.kind)) {
    if (request.components.size() > 1)
      return NoteUnreadWorkload("the binding has several components", request);
    TakeTemplate(*own.pod, request);
  } else {
    for (const std::string& warning : own.warnings) AddOnce(warning, request);
    if (!own.IsWorkload()) return;
    TakePodSets(own, request);
  }
  ClearUnreadWorkload(request);
  request.selector = own.selector;
  request.finished = request.finished || own.finished;
  request.overrides = own.overrides;
  request.rolling_update = own.rolling_update;
  binding.pod_has_priority = manifest.pod_has_priority;
}

void WarnOfPodGroup(Request& binding) {
  if (!binding.pod) return;
  if (const auto group = binding.pod->labels.find(PodGroup::kLabel);
      group != binding.pod->labels.end())
    AddOnce(fmt::format(
                "this binding is placed on its own, not together with the rest of its PodGroup {}",
                Quote(group->second)),
            binding);
}

}  // namespace placement::io
