#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "src/karmada/feed/source.hpp"

namespace placement::kube {

// The annotation placement/rules of the control plane's policies. Karmada copies a policy's
// placement to its bindings, but not its annotations.
class PolicyBook {
 public:
  // The policy that a binding names. A ClusterPropagationPolicy has no namespace.
  [[nodiscard]] static std::optional<ObjectKey> PolicyOf(const io::Object& binding);

  explicit PolicyBook(FeedContext& context);

  [[nodiscard]] bool loading() const;
  // Empty if it has none, or is not known.
  [[nodiscard]] std::string_view RulesOf(const ObjectKey& policy) const;
  // Why RulesOf may be wrong. Empty if its kind can be read, or if the server has no such kind.
  [[nodiscard]] std::string_view DoubtOf(const ObjectKey& policy) const;

  // The policies for which either answer may have changed.
  struct News {
    [[nodiscard]] bool empty() const { return !of_all && policies.empty(); }
    [[nodiscard]] bool Concerns(const ObjectKey& policy) const {
      return of_all || policies.contains(policy);
    }

    bool of_all = false;
    std::set<ObjectKey> policies;
  };
  [[nodiscard]] News TakeNews();

 private:
  // A kind of policy.
  struct Kind {
    std::string doubt;
    std::optional<Source> source;
  };

  void Watch(FeedContext& context, Kind& kind, std::string_view resource);
  void Set(const ObjectKey& policy, const std::string& rules);

  std::map<ObjectKey, std::string> rules_;
  News fleet_changes_;
  Kind namespaced_;
  Kind cluster_wide_;
};

}  // namespace placement::kube
