#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "placement/deadline.hpp"
#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"
#include "placement/status.hpp"

namespace placement {

// Filters and scores nodes from outside the process, as a kube-scheduler extender does, after the
// plugins have run. The engine asks once for each request and cluster, not for each replica, and
// may ask from several threads at once. It checks every answer against what it sent.
class Extender {
 public:
  // Which calls the extender answers, and how the engine treats it.
  struct Traits {
    std::string name;
    bool filters = false;
    bool prioritizes = false;
    bool preempts = false;
    bool binds = false;      // At most one extender of a profile may bind.
    bool ignorable = false;  // A failed Filter or Preempt gives a warning, and the request goes on.
    std::int32_t weight = 1;  // Multiplies the scores of Prioritize.
    // The extender is asked only about pods that name one of these resources. If the list is empty,
    // it is asked about all pods.
    std::vector<std::string> managed_resources;
    std::vector<std::string> ignored_resources;  // NodeResourcesFit leaves these to the extender.
  };

  // The pod and the candidate nodes, all in one cluster, that the extender is asked about.
  struct Question {
    const Request& request;
    const PodTemplate& pod;
    const std::string& cluster;
    std::vector<std::string> nodes;  // In name order.
    // describe(i) returns what the cache knows of nodes[i], for an extender that keeps no nodes of
    // its own.
    std::function<Node(std::size_t)> describe;
    Deadline deadline;  // An answer after this is of no use.
  };

  struct FilterAnswer {
    std::vector<std::string> passed;
    std::map<std::string, std::string> reasons;  // Why a node did not pass, by its name. Optional.
  };

  struct NodeScore {
    std::string node;
    std::int64_t score = 0;  // 0 to 10. A node that is left out gets 0.
  };

  // The pods to evict from one node, and how many of those evictions break a PodDisruptionBudget.
  struct Victims {
    std::vector<ObjectRef> pods;
    std::int64_t budget_violations = 0;
  };
  using VictimsByNode = std::map<std::string, Victims>;

  // The node to bind a pod to.
  struct Target {
    const Request& request;
    std::string cluster;
    std::string node;
  };

  virtual ~Extender() = default;

  [[nodiscard]] virtual const Traits& traits() const = 0;  // They never change.

  // Each is called only if the traits say so.
  virtual Result<FilterAnswer> Filter(const Question& question) const;
  virtual Result<std::vector<NodeScore>> Prioritize(const Question& question) const;
  // Returns the candidates that it accepts. It may drop nodes and victims, and add other pods of
  // those nodes. Victims that do not make room disqualify their node.
  virtual Result<VictimsByNode> Preempt(const Question& question,
                                        const VictimsByNode& candidates) const;
  // Binds the pod. It is called only for a request whose workload is a Pod, in place of the
  // profile's binders.
  virtual Status Bind(const Target& target) const;

  // Whether it is asked about such a pod, by Traits::managed_resources.
  [[nodiscard]] bool IsInterestedIn(const PodSpec& spec) const;
};

}  // namespace placement
