#include "placement/testing/fake_nominator.hpp"

namespace placement::testing {

Status FakeNominator::Add(const Request& request, std::span<const NodeRef> nodes) {
  if (Status status = Validate(request); !status.ok()) return status;
  const std::scoped_lock lock(mutex_);
  std::erase_if(nominees_,
                [&](const Nominee& each) { return each.request.workload == request.workload; });
  for (const NodeRef& node : nodes) nominees_.push_back({request, node});
  return {};
}

Status FakeNominator::Update(const Request& request) {
  if (Status status = Validate(request); !status.ok()) return status;
  const std::scoped_lock lock(mutex_);
  for (Nominee& each : nominees_) {
    if (each.request.workload == request.workload) each.request = request;
  }
  return {};
}

void FakeNominator::Delete(const ObjectRef& workload) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(nominees_, [&](const Nominee& each) { return each.request.workload == workload; });
}

std::vector<Request> FakeNominator::NomineesOf(const NodeRef& node) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Request> requests;
  for (const Nominee& each : nominees_) {
    if (each.node == node) requests.push_back(each.request);
  }
  return requests;
}

std::vector<NodeRef> FakeNominator::NodesOf(const ObjectRef& workload) const {
  const std::scoped_lock lock(mutex_);
  std::vector<NodeRef> nodes;
  for (const Nominee& each : nominees_) {
    if (each.request.workload == workload) nodes.push_back(each.node);
  }
  return nodes;
}

}  // namespace placement::testing
