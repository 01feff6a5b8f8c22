#include "placement/testing/fake_host.hpp"

#include <algorithm>
#include <utility>

#include "placement/testing/fixture.hpp"

namespace placement::testing {

Status FakeClient::Bind(const Request& request, const Decision& decision) {
  return Note("bind " + request.workload.name + ' ' + Shares(decision), request.workload.name);
}

Status FakeClient::Evict(const Victim& victim) {
  const ObjectRef& pod = victim.pod;
  return Note("evict " + victim.cluster + '/' + pod.namespace_name + '/' + pod.name, pod.name);
}

void FakeClient::Refuse(std::string name) {
  const std::scoped_lock lock(mutex_);
  refused_.push_back(std::move(name));
}

std::vector<std::string> FakeClient::calls() const {
  const std::scoped_lock lock(mutex_);
  return calls_;
}

Status FakeClient::Note(std::string call, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  calls_.push_back(std::move(call));
  if (std::ranges::count(refused_, name) == 0) return {};
  return Status::Invalid("", "the client refuses " + name);
}

void FakeEventRecorder::Record(const Event& event) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(event);
}

std::vector<Event> FakeEventRecorder::events() const {
  const std::scoped_lock lock(mutex_);
  return events_;
}

}  // namespace placement::testing
