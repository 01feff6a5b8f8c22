#include "placement/testing/fake_handle.hpp"

#include <algorithm>
#include <utility>

namespace placement::testing {
namespace {

auto IsOf(const ObjectRef& workload) {
  return [&workload](const std::shared_ptr<WaitingPlacement>& waiting) {
    return waiting->request().workload == workload;
  };
}

}  // namespace

FakeHandle::FakeHandle(const ChangeBatch& changes, const EngineOptions& options)
    : fleet_(options, changes), extenders_(options.profile.extenders) {
  std::ranges::stable_partition(extenders_,
                                [](const auto& each) { return !each->traits().ignorable; });
}

std::shared_ptr<FakeWaitingPlacement> FakeHandle::InsertWaiting(const Request& request,
                                                                std::vector<std::string> pending,
                                                                Decision decision) {
  auto waiting =
      std::make_shared<FakeWaitingPlacement>(request, std::move(pending), std::move(decision));
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiting_, IsOf(waiting->request().workload));
  waiting_.push_back(waiting);
  return waiting;
}

bool FakeHandle::RemoveWaiting(const ObjectRef& workload) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(waiting_, IsOf(workload));
  if (found == waiting_.end()) return false;
  waiting_.erase(found);
  return true;
}

void FakeHandle::ParallelFor(std::size_t count,
                             const std::function<void(std::size_t)>& work) const {
  for (std::size_t i = 0; i < count; ++i) work(i);
}

Result<std::vector<Assessment>> FakeHandle::AssessNodes(const Snapshot& snapshot,
                                                        const Request& request,
                                                        std::string_view cluster) const {
  return fleet_.engine().AssessNodes(snapshot, request, cluster);
}

std::shared_ptr<WaitingPlacement> FakeHandle::FindWaiting(const ObjectRef& workload) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(waiting_, IsOf(workload));
  return found != waiting_.end() ? *found : nullptr;
}

std::vector<std::shared_ptr<WaitingPlacement>> FakeHandle::ListWaiting() const {
  const std::scoped_lock lock(mutex_);
  return waiting_;
}

void FakeHandle::Subscribe(Cache::Listener listener) {
  std::shared_ptr<void> subscription = fleet_.cache().Subscribe(std::move(listener));
  const std::scoped_lock lock(mutex_);
  subscriptions_.push_back(std::move(subscription));
}

}  // namespace placement::testing
