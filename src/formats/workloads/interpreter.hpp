#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>
#include "cache/object_store.hpp"
#include "placement/io.hpp"
#include "src/core/model/policy.hpp"
#include "src/formats/workloads/pod_counter.hpp"
#include "src/formats/workloads/workloads.hpp"

namespace placement::io {

// Works out the pods that manifests create, by the control plane's rules: the descriptions of
// kinds, the interpreter scripts, and the override policies. Its const methods are safe on any
// thread.
class Interpreter {
 public:
  // Starts from the rules and the workloads that `fleet` has.
  Interpreter(const Snapshot& fleet, PriorityClasses classes, std::string scheduler_name = {});

  // Whether objects of this kind are such rules.
  [[nodiscard]] static bool IsRule(const ObjectKind& kind);

  // Adds, replaces or deletes a rule or a StoredWorkload. It passes over any other change.
  void Apply(const Change& change);
  // Takes note of a manifest that bears on others, such as an autoscaler. Throws InputError.
  void Learn(const DraftRequest& manifest);
  void SetPriorityClasses(PriorityClasses classes);

  // Whether the kind makes pods, and the rules say which.
  [[nodiscard]] bool Counts(std::string_view api_version, std::string_view kind) const;
  // A hash of the rules that bear on one workload.
  [[nodiscard]] std::size_t RevisionFor(const ObjectRef& workload, const Labels& labels) const;
  // Null if it has none of that name.
  [[nodiscard]] const Workload* FindWorkload(const ObjectRef& ref) const;

  // Gives a manifest its pods and its overrides. With `whole`, as for PodCounter. Throws
  // InputError.
  void Expand(DraftRequest& manifest, bool whole = false) const;
  // Gives a binding its workload's pods and its priority. If those pods cannot be worked out, the
  // binding keeps its own figures and says why.
  void Join(const Workload& workload, DraftRequest& binding) const;
  // The bindings of `fleet` that the applied changes bear on, joined anew.
  [[nodiscard]] std::vector<Request> JoinAgain(const Snapshot& fleet) const;

 private:
  // The override policies of one namespace, or the cluster-wide ones, in name order.
  struct Policies {
    std::vector<StoredObject> all;
    SelectorIndex index;
  };
  using KindKey = std::pair<std::string, std::string>;  // An apiVersion and a kind.

  [[nodiscard]] const Policies& PoliciesOf(const std::string& namespace_name) const;
  [[nodiscard]] std::vector<StoredObject> PoliciesFor(const ObjectRef& workload,
                                                      const Labels& labels) const;
  [[nodiscard]] std::shared_ptr<const Scripts> ScriptsFor(std::string_view api_version,
                                                          std::string_view kind) const;
  [[nodiscard]] PodCounter CounterFor(const Object& object) const;

  detail::ObjectStore objects_;
  Cow<CacheOptions> options_;
  std::shared_ptr<const PriorityClasses> classes_;
  std::string scheduler_name_;
  std::map<std::tuple<std::string, std::string, std::string>, std::pair<std::int32_t, std::int32_t>>
      replica_ranges_;  // Of autoscalers, by their target's kind, namespace and name.
  bool rules_changed_ = false;
  std::vector<ObjectRef> changed_workloads_;

  // These are worked out from `objects_` when they are first needed.
  mutable std::mutex mutex_;
  mutable std::map<std::string, Policies> policies_;
  mutable std::optional<std::map<KindKey, std::shared_ptr<Scripts>>> scripts_;
};

}  // namespace placement::io
