#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include <vector>
#include "admission/pods_of.hpp"
#include "builtin.hpp"
#include "common/catalog.hpp"
#include "placement/model/admission.hpp"
#include "placement/plugin/admission.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

namespace {

enum class Standard : std::uint8_t { kNone, kBaseline, kRestricted };

std::string_view StatedClassOf(const PodSpec& pod) {
  return pod.class_is_default ? std::string_view() : pod.priority_class_name;
}

// Every cluster has these two, whether or not they were listed.
bool IsSystemClass(std::string_view name) {
  return name == "system-cluster-critical" || name == "system-node-critical";
}

bool NamesClass(const PodSpec* pod) {
  return !pod->runtime_class_name.empty() ||
         !(StatedClassOf(*pod).empty() || IsSystemClass(StatedClassOf(*pod)));
}

// The lowest of the global defaults, as the API server chooses.
const PriorityClass* DefaultClassOf(const Objects& objects) {
  const PriorityClass* lowest = nullptr;
  for (const PriorityClass* each : objects.List<PriorityClass>()) {
    if (each->global_default && (lowest == nullptr || each->value < lowest->value)) lowest = each;
  }
  return lowest;
}

bool LacksStorageClass(const PodVolume& volume) {
  return volume.claim_template && !volume.claim_template->storage_class;
}

bool NeedsDefaultStorage(const PodSpec* pod) {
  return std::ranges::any_of(pod->claims.volumes, LacksStorageClass);
}

std::string_view DefaultStorageOf(const Objects& objects) {
  const PodClaims none;
  const StorageClass* found = Catalog(objects, none).DefaultStorageClass();
  return found != nullptr ? std::string_view(found->name) : "";
}

// All that one cluster's admission would use on one request's pods. Clusters with equal rules
// treat those pods alike.
struct MemberRules {
  struct Classes {
    bool checks_runtime = false;  // The cluster's RuntimeClasses are known, and matter to this pod.
    bool checks_priority = false;
    const RuntimeClass* runtime = nullptr;
    const PriorityClass* priority = nullptr;
  };

  explicit MemberRules(std::size_t pods) : classes(pods) {}

  MemberRules(const Request& request, std::span<const PodSpec* const> pods,
              const ClusterView& cluster, SymbolId space)
      : classes(pods.size()) {
    const Objects objects = cluster.objects();
    ranges = objects.List<LimitRange>(request.workload.namespace_name);
    if (const LabelSet* labels = cluster.namespace_labels(space)) {
      for (const auto& [key, value] : labels->all()) {
        if (key.text() != "pod-security.kubernetes.io/enforce" || value.text() == "privileged")
          continue;
        standard = value.text() == "baseline" ? Standard::kBaseline : Standard::kRestricted;
      }
    }
    if (request.overrides != nullptr) ListEveryClass(objects);
    if (request.overrides != nullptr || std::ranges::any_of(pods, NeedsDefaultStorage))
      default_storage = DefaultStorageOf(objects);
    for (std::size_t i = 0; i < pods.size(); ++i) {
      const PodSpec& pod = *pods[i];
      Classes& own = classes[i];
      own.checks_runtime = (!pod.runtime_class_name.empty() || !pod.overhead.empty()) &&
                           objects.Knows(RuntimeClass::kKind);
      if (own.checks_runtime) own.runtime = objects.Find<RuntimeClass>("", pod.runtime_class_name);
      const std::string_view name = StatedClassOf(pod);
      if (IsSystemClass(name) || !objects.Knows(PriorityClass::kKind)) continue;
      own.priority = name.empty() ? DefaultClassOf(objects) : objects.Find<PriorityClass>("", name);
      own.checks_priority = own.priority != nullptr || !pod.priority_class_name.empty() ||
                            pod.states_priority || pod.states_preemption_policy;
    }
  }

  void ListEveryClass(const Objects& objects) {
    nameable.push_back({.checks_runtime = objects.Knows(RuntimeClass::kKind),
                        .checks_priority = objects.Knows(PriorityClass::kKind),
                        .priority = DefaultClassOf(objects)});
    for (const RuntimeClass* each : objects.List<RuntimeClass>())
      nameable.push_back({.runtime = each});
    for (const PriorityClass* each : objects.List<PriorityClass>())
      nameable.push_back({.priority = each});
  }

  bool operator==(const MemberRules& other) const {
    const auto same_range = [](const LimitRange* a, const LimitRange* b) {
      return a->name == b->name && a->items == b->items;
    };
    const auto same = [](const auto* a, const auto* b, const auto& content) {
      return a == nullptr || b == nullptr ? a == b : content(*a) == content(*b);
    };
    const auto same_classes = [&](const Classes& a, const Classes& b) {
      return a.checks_runtime == b.checks_runtime && a.checks_priority == b.checks_priority &&
             same(a.runtime, b.runtime,
                  [](const RuntimeClass& it) {
                    return std::tie(it.name, it.overhead, it.node_selector, it.tolerations);
                  }) &&
             same(a.priority, b.priority, [](const PriorityClass& it) {
               return std::tie(it.name, it.value, it.may_preempt);
             });
    };
    return standard == other.standard && default_storage == other.default_storage &&
           std::ranges::equal(ranges, other.ranges, same_range) &&
           std::ranges::equal(classes, other.classes, same_classes) &&
           std::ranges::equal(nameable, other.nameable, same_classes);
  }

  std::vector<const LimitRange*> ranges;
  Standard standard = Standard::kNone;
  std::string_view default_storage;
  std::vector<Classes> classes;   // For each of the request's pods.
  std::vector<Classes> nameable;  // All of the cluster's, if an override could name any of them.
};

// All that MemberRules reads of a request.
std::string KeyOfRules(const Request& request) {
  std::string key = "MemberAdmission";
  const auto add = [&](std::string_view part) { key.append(1, '\0').append(part); };
  add(request.workload.namespace_name);
  add(request.overrides != nullptr ? "overridden" : "");
  for (const PodSpec* pod : PodsOf(request)) {
    add(pod->runtime_class_name);
    add(pod->priority_class_name);
    for (const bool flag : {pod->overhead.empty(), pod->class_is_default, pod->states_priority,
                            pod->states_preemption_policy, NeedsDefaultStorage(pod)})
      key += flag ? '1' : '0';
  }
  return key;
}

// By slot, a number that the clusters with equal rules share, as PodRewriter::Classify returns it.
std::vector<std::uint32_t> NumberByRules(const Request& request, const FleetView& fleet,
                                         SymbolId space) {
  const std::vector<const PodSpec*> pods = PodsOf(request);
  // The first is for a cluster of which nothing is known. That only matters to a pod that names a
  // class.
  std::vector<MemberRules> distinct = {MemberRules(pods.size())};
  const std::uint32_t for_unknown =
      request.overrides != nullptr || std::ranges::any_of(pods, NamesClass) ? 1 : 0;
  std::vector<std::uint32_t> numbers(fleet.block_count() * kBlockRows, for_unknown);
  for (std::size_t block = 0; block < fleet.block_count(); ++block) {
    fleet.block(block).flags().has_objects.ForEach([&](std::size_t row) {
      MemberRules rules(request, pods, fleet.cluster(SlotAt(block, row)), space);
      const auto index =
          static_cast<std::uint32_t>(std::ranges::find(distinct, rules) - distinct.begin());
      if (index == distinct.size()) distinct.push_back(std::move(rules));
      if (index > 0) numbers[SlotAt(block, row)] = index + 1;
    });
  }
  if (for_unknown == 0 && distinct.size() == 1) numbers.clear();
  return numbers;
}

Limit ApplyPriorityClass(const PriorityClass* found, PodSpec& pod) {
  const std::string name(found != nullptr ? std::string_view(found->name) : StatedClassOf(pod));
  if (found == nullptr && !name.empty())
    return {"PriorityClass " + name, "the cluster has no such class"};
  const PriorityClass resolved = found != nullptr ? *found : PriorityClass();
  const std::string cause = name.empty() ? "PriorityClass" : "PriorityClass " + name;
  if (pod.states_priority && pod.priority != resolved.value)
    return {cause, fmt::format("the pod sets spec.priority to {}, but admission would give it {}",
                               pod.priority, resolved.value)};
  if (pod.states_preemption_policy && pod.may_preempt != resolved.may_preempt)
    return {cause,
            "the pod sets a preemptionPolicy other than the one that admission would give it"};
  // A request that no API server will see may have a bare number, which stands.
  if (pod.priority_class_name.empty() && !pod.states_priority && pod.priority != 0) return {};
  pod.priority_class_name = name;
  pod.priority = resolved.value;
  pod.may_preempt = resolved.may_preempt;
  return {};
}

Limit Enforce(Standard standard, const PodSpec& pod, std::vector<Unchecked>& unchecked) {
  if (standard == Standard::kNone) return {};
  const std::string cause =
      standard == Standard::kBaseline ? "Pod Security baseline" : "Pod Security restricted";
  if (pod.host_network) return {cause, "hostNetwork is true"};
  if (pod.is_summary || (pod.security != nullptr && !pod.security->known)) {
    unchecked.push_back({.what = "Pod Security",
                         .message = "the namespace enforces a standard, and the pod's security "
                                    "settings are not known; give the workload's manifest"});
    return {};
  }
  if (pod.security == nullptr) return {};
  if (!pod.security->baseline.empty()) return {cause, pod.security->baseline};
  return standard == Standard::kRestricted && !pod.security->restricted.empty()
             ? Limit{cause, pod.security->restricted}
             : Limit();
}

// What a member's API server does to a new pod: LimitRanges, its PriorityClass, its RuntimeClass,
// the default StorageClass and Pod Security. Quotas see the result, in the room estimator.
class MemberAdmission final : public PodRewriter {
 public:
  [[nodiscard]] std::vector<std::uint32_t> Classify(const Request& request, const FleetView& fleet,
                                                    CycleState& state) const override {
    bool any_objects = false;
    for (std::size_t block = 0; block < fleet.block_count(); ++block)
      any_objects = any_objects || !fleet.block(block).flags().has_objects.empty();
    if (!any_objects && request.components.empty() && request.overrides == nullptr &&
        !(request.pod && NamesClass(&request.pod->spec)))
      return {};

    const Symbol& space =
        state.Put(OwnNamespace{fleet.interner().Intern(request.workload.namespace_name)}).name;
    return *fleet.Memoize(KeyOfRules(request),
                          [&] { return NumberByRules(request, fleet, space); });
  }

  [[nodiscard]] Outcome RewritePods(const CycleState& state, const ClusterView& cluster,
                                    Request& request) const override {
    const std::vector<PodSpec*> pods = PodsOf(request);

    const std::vector<const PodSpec*> seen(pods.begin(), pods.end());
    const MemberRules rules(request, seen, cluster, state.Get<OwnNamespace>().name);
    Outcome outcome;
    for (std::size_t i = 0; i < pods.size() && outcome.refusal.cause.empty(); ++i)
      outcome.refusal = Admit(rules, rules.classes[i], *pods[i], outcome.unchecked);
    return outcome;
  }

 private:
  struct OwnNamespace {
    Symbol name;
  };

  static Limit Admit(const MemberRules& rules, const MemberRules::Classes& classes, PodSpec& pod,
                     std::vector<Unchecked>& unchecked) {
    for (PodVolume& volume : pod.claims.volumes) {
      if (volume.claim_template && LacksStorageClass(volume) && !rules.default_storage.empty())
        volume.claim_template->storage_class = rules.default_storage;
    }
    if (!pod.is_summary) {
      if (Limit refusal = ApplyLimitRanges(rules.ranges, pod); !refusal.cause.empty())
        return refusal;
    } else if (!rules.ranges.empty()) {
      unchecked.push_back({.what = "LimitRange",
                           .message = "the namespace has a LimitRange, and the pod's containers "
                                      "are not known; give the workload's manifest"});
    }
    if (classes.checks_priority) {
      if (Limit refusal = ApplyPriorityClass(classes.priority, pod); !refusal.cause.empty())
        return refusal;
    } else if (!StatedClassOf(pod).empty() && !IsSystemClass(StatedClassOf(pod))) {
      NoteUnknownKind("PriorityClass", pod.priority_class_name, unchecked);
    }
    if (classes.checks_runtime) {
      if (Limit refusal = ApplyRuntimeClass(classes.runtime, pod); !refusal.cause.empty())
        return refusal;
    } else if (!pod.runtime_class_name.empty()) {
      NoteUnknownKind("RuntimeClass", pod.runtime_class_name, unchecked);
    }
    return Enforce(rules.standard, pod, unchecked);
  }
};

}  // namespace

void RegisterMemberAdmission(Registry& registry) {
  registry.cluster["MemberAdmission"] = FactoryOf<MemberAdmission>();
}

}  // namespace placement
