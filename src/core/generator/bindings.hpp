#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "placement/cache.hpp"
#include "placement/decision.hpp"
#include "src/core/generator/generator.hpp"

namespace placement::generator {

struct BindingOptions {
  int count = 0;
  int threads = 0;  // 0 for all of the machine's. It never changes the result.
  // Returning false stops the work, which then fails with kCancelled.
  std::function<bool(std::size_t done, std::size_t total)> progress;
};

// A generated fleet with workloads that the default profile has placed on it, one after another.
// Where a cluster has nodes, each replica is a pod on the node that was chosen, named and labelled
// as a Deployment's. Every cluster's summary counts its replicas. Safe to read from any thread.
class BoundFleet {
 public:
  // The workloads are svc0, svc1 and so on, in five namespaces, shaped by `fleet.mix`. Some have a
  // priority, some spread over regions, and some have a primary region and a backup. One that does
  // not fit is drawn again; if that keeps happening, this fails. With any bindings, the whole fleet
  // is in memory meanwhile.
  static Result<BoundFleet> Create(const GeneratorOptions& fleet, const BindingOptions& options);

  // As they would be read from ResourceBindings, each applied on all of its clusters.
  [[nodiscard]] const std::vector<Request>& bindings() const { return bindings_; }

  // As the function of that name, with the replicas' pods after the other members.
  [[nodiscard]] std::optional<Cluster> StreamCluster(int index, const MemberSink& sink) const;

  // Applies every cluster, member and binding.
  Status Fill(Cache& cache) const;

 private:
  // What one binding has on one cluster.
  struct Share {
    std::size_t binding = 0;
    std::int32_t replicas = 0;
    std::vector<NodeDecision> nodes;
  };

  explicit BoundFleet(const GeneratorOptions& options)
      : options_(options), shares_(static_cast<std::size_t>(options.clusters)) {}

  Status Place(const BindingOptions& options);
  Status FillCluster(int index, Cache& cache, const std::function<bool()>& go_on) const;
  bool StreamPods(const Share& share, const std::string& cluster, const MemberSink& sink) const;

  GeneratorOptions options_;
  std::vector<Request> bindings_;
  std::vector<std::vector<Share>> shares_;  // By cluster.
};

}  // namespace placement::generator
