#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include "placement/io.hpp"
#include "src/formats/workloads/expansion.hpp"
#include "src/formats/workloads/request.hpp"

namespace placement::io {

// Works out the pods of the manifests that are not Kubernetes' plain workloads, and the counts that
// autoscalers set. Some of that depends on other manifests, so it is shown them all first.
class Interpreter {
 public:
  explicit Interpreter(const RequestOptions& options)
      : scheduler_name_(options.scheduler_name), own_kinds_(options.workload_kinds) {}

  [[nodiscard]] const std::string& scheduler_name() const { return scheduler_name_; }

  // Both throw InputError.
  void Learn(const DraftRequest& draft);
  void Expand(DraftRequest& draft) const;

 private:
  using Key = std::tuple<std::string, std::string, std::string>;  // Kind, namespace and name.

  void ExpandObject(const Object& object, Expansion& out) const;

  std::string scheduler_name_;
  std::vector<WorkloadDescription> own_kinds_;
  std::map<Key, std::shared_ptr<const Tree>> runtimes_;
  std::map<Key, std::int32_t> least_replicas_;
};

}  // namespace placement::io
