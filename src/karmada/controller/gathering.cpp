#include "src/karmada/controller/gathering.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "placement/whatif.hpp"

namespace placement::controller {
namespace {

// A burst is at least this many bindings within the window, and ends with a lull.
constexpr std::size_t kFewestInBurst = 5;
constexpr std::size_t kMostRemembered = 256;
constexpr std::chrono::seconds kBurstWindow(2);
constexpr std::chrono::seconds kLull(1);
// A fleet is roomy if the burst could go on for this many windows without filling it.
constexpr double kWindowsOfRoom = 50;

double CoresIn(const ResourceList& amounts) {
  const auto cpu = amounts.find(kCpu);
  return cpu == amounts.end() ? 0 : static_cast<double>(cpu->second.millis()) / 1000;
}

double CoresOf(const Request& request) {
  return request.pod ? CoresIn(EffectiveRequests(request.pod->spec)) : 0;
}

}  // namespace

bool Gathering::Join(const Request& binding, const Snapshot& fleet, Time now) {
  // What has a priority, or a gang to wait for, has an order already.
  if (longest_ == Duration::zero() || CoresOf(binding) == 0 || binding.priority != 0 ||
      binding.pod_group)
    return false;
  while (recent_.size() >= kMostRemembered ||
         (!recent_.empty() && recent_.front().time + kBurstWindow < now))
    recent_.pop_front();
  recent_.push_back({now, CoresOf(binding), binding.replicas});
  const auto is_unlike = [&](const Arrival& each) { return each.cores != recent_.back().cores; };
  if (!since_ && recent_.size() >= kFewestInBurst && MayFill(fleet, now) &&
      std::ranges::any_of(recent_, is_unlike))
    since_ = now;
  return since_.has_value();
}

std::optional<Time> Gathering::end() const {
  if (!since_) return std::nullopt;
  return std::min<Time>(*since_ + longest_, recent_.back().time + kLull);
}

bool Gathering::MayFill(const Snapshot& fleet, Time now) {
  if (now >= measure_at_) {
    measure_at_ = now + kBurstWindow;
    free_cores_ = 0;
    for (const ClusterUse& each : MeasureUse(fleet))
      free_cores_ += CoresIn(each.allocatable) - CoresIn(each.used);
  }
  double asked = 0;
  for (const Arrival& each : recent_) asked += each.cores * each.replicas;
  return asked * kWindowsOfRoom > free_cores_;
}

std::vector<std::size_t> BestOrder(const Engine& engine, const Snapshot& fleet,
                                   std::span<const Request> requests,
                                   const DecideOptions& options) {
  const auto refused_in = [&](const std::vector<std::size_t>& order) {
    Fork fork(fleet);
    std::int64_t refused = 0;
    for (const std::size_t i : order)
      refused += engine.Place(fork, requests[i], options).scheduled() ? 0 : requests[i].replicas;
    return refused;
  };
  std::vector<std::size_t> given(requests.size());
  std::iota(given.begin(), given.end(), 0);
  const std::int64_t refused = refused_in(given);
  if (refused == 0) return given;
  std::vector<std::size_t> by_size = given;
  std::ranges::stable_sort(by_size, std::greater(),
                           [&](std::size_t i) { return CoresOf(requests[i]); });
  return refused_in(by_size) < refused ? by_size : given;
}

}  // namespace placement::controller
