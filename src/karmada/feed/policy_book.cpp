#include "src/karmada/feed/policy_book.hpp"

#include <utility>

#include "src/formats/kinds/placement.hpp"

namespace placement::kube {

std::optional<ObjectKey> PolicyBook::PolicyOf(const io::Object& binding) {
  const io::Value annotations = binding.metadata()["annotations"];
  if (const io::Value name = annotations["propagationpolicy.karmada.io/name"]; !name.empty())
    return ObjectKey(binding.Namespace(), name.Text());
  if (const io::Value name = annotations["clusterpropagationpolicy.karmada.io/name"]; !name.empty())
    return ObjectKey("", name.Text());
  return std::nullopt;
}

PolicyBook::PolicyBook(FeedContext& context) {
  if (context.options.control_plane == nullptr) return;
  Watch(context, namespaced_, "propagationpolicies");
  Watch(context, cluster_wide_, "clusterpropagationpolicies");
}

void PolicyBook::Watch(FeedContext& context, Kind& kind, std::string_view resource) {
  const auto decode = [this](const Item& item, const ObjectKey& key) {
    const io::Value annotations = item.object.metadata()["annotations"];
    annotations.CheckSpelling({io::kRulesAnnotation});
    return Task(
        [this, key, rules = annotations[io::kRulesAnnotation].String()] { Set(key, rules); });
  };
  const auto health_changed = [this, &kind] {
    if (!kind.source) return;
    const bool lost = kind.source->health() == Source::Health::kLost;
    std::string doubt = lost ? kind.source->problem() : "";
    if (doubt == kind.doubt) return;
    kind.doubt = std::move(doubt);
    fleet_changes_.of_all = true;
  };
  kind.source.emplace(context, context.options.control_plane, "the control plane",
                      Collection{.path = CollectionPath("policy.karmada.io/v1alpha1", resource)},
                      Source::Handlers{.decode = decode,
                                       .remove = [this](const ObjectKey& key) { Set(key, ""); },
                                       .health_changed = health_changed});
}

void PolicyBook::Set(const ObjectKey& policy, const std::string& rules) {
  if (RulesOf(policy) == rules) return;
  fleet_changes_.policies.insert(policy);
  if (rules.empty()) {
    rules_.erase(policy);
  } else {
    rules_[policy] = rules;
  }
}

bool PolicyBook::loading() const {
  const auto loads = [](const Kind& kind) {
    return kind.source && kind.source->health() == Source::Health::kLoading;
  };
  return loads(namespaced_) || loads(cluster_wide_);
}

std::string_view PolicyBook::RulesOf(const ObjectKey& policy) const {
  const auto found = rules_.find(policy);
  return found == rules_.end() ? std::string_view() : found->second;
}

std::string_view PolicyBook::DoubtOf(const ObjectKey& policy) const {
  return (policy.first.empty() ? cluster_wide_ : namespaced_).doubt;
}

PolicyBook::News PolicyBook::TakeNews() { return std::exchange(fleet_changes_, {}); }

}  // namespace placement::kube
