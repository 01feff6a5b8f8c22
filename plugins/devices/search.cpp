// A depth-first search over the requests, their alternatives and the devices, in kube-scheduler's
// order. It tries sets of devices and not their orders, and does not try a device whose like has
// just failed in the same place. So a node of equal GPUs is settled in a few steps either way.

#include "devices/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "placement/detail/tolerations.hpp"

namespace placement {
namespace {

bool HasTheCapacity(const Device& device, const ResourceList& wanted, std::string_view driver) {
  const auto has = [&](const auto& each) {
    const DeviceCapacity* own = QualifiedName::Of(each.first, driver).In(device.capacity, driver);
    return own != nullptr && own->value >= each.second;
  };
  const auto allows = [&](const auto& each) {
    return !each.second.policy || ShareOf(each.first, each.second, wanted, driver).has_value();
  };
  return std::ranges::all_of(wanted, has) &&
         (!device.shareable || std::ranges::all_of(device.capacity, allows));
}

}  // namespace

DeviceSearch::DeviceSearch(const DeviceDemand& demand, NodeDevices& devices, const NodeBlock& nodes,
                           std::size_t row, bool fullest_first)
    : demand_(demand),
      devices_(devices),
      nodes_(nodes),
      row_(row),
      fullest_first_(fullest_first),
      count_(devices.offers().size()),
      order_(count_) {
  std::iota(order_.begin(), order_.end(), 0);
  for (const DeviceConstraint* constraint : demand.constraints) {
    const QualifiedName stated = QualifiedName::Of(constraint->attribute, "");
    for (const NodeDevices::Offer& offer : devices.offers()) {
      const std::string_view driver = devices.driver_of(offer);
      const QualifiedName name{stated.domain.empty() ? driver : stated.domain, stated.name};
      attributes_.push_back(name.In(offer.device().attributes, driver));
    }
  }
  for (std::size_t alternative = 0; alternative < demand.alternatives.size(); ++alternative)
    Judge(alternative);
}

void DeviceSearch::Judge(std::size_t alternative) {
  const DeviceDemand::Alternative& own = demand_.alternatives[alternative];
  boost::container::small_vector<Selected, 128> selected;
  const DevicePool* pool = nullptr;
  for (std::size_t i = 0; i < count_; ++i) {
    const NodeDevices::Offer& offer = devices_.offers()[i];
    if (const DevicePool* next = devices_.sources()[offer.source].pool;
        std::exchange(pool, next) != next) {
      selected.assign(pool->devices().size(), Selected::kYes);
      for (const DeviceSelector& each : own.selectors)
        pool->Select(each, {selected.data(), selected.size()});
    }
    const Selected verdict =
        selected[static_cast<std::size_t>(offer.entry - pool->devices().data())];
    if (verdict != Selected::kYes) {
      fits_.push_back(verdict == Selected::kNo ? Fit::kNotSelected : Fit::kFailed);
    } else if (!HasTheCapacity(offer.device(), own.wanted->capacity, pool->driver())) {
      fits_.push_back(Fit::kUnfit);
    } else {
      const auto is_tolerated = [&](const Taint& taint) {
        return Tolerates(own.wanted->tolerations, taint.key, taint.value, taint.effect);
      };
      const auto has_attribute = [&](std::size_t each) { return AttributeOf(each, i) != nullptr; };
      const bool fits = std::ranges::all_of(offer.device().taints, is_tolerated) &&
                        std::ranges::all_of(own.constraints, has_attribute);
      fits_.push_back(fits ? Fit::kFit : Fit::kUnfit);
    }
  }
}

bool DeviceSearch::IsNeeded(const DeviceDemand::Request& request) const {
  if (request.resource) return !nodes_.resource(request.resource).provided.Test(row_);
  return is_first_ || !demand_.claims[request.claim].shared;
}

bool DeviceSearch::IsOpen(std::size_t alternative, std::size_t offer) const {
  return FitOf(alternative, offer) == Fit::kFit &&
         (Wanted(alternative).admin_access ||
          devices_.HasRoom(offer, Wanted(alternative).capacity));
}

bool DeviceSearch::HasEnough(std::size_t alternative) const {
  std::int64_t missing = Wanted(alternative).takes_all ? 1 : Wanted(alternative).count;
  for (std::size_t offer = 0; offer < count_ && missing > 0; ++offer)
    missing -= IsOpen(alternative, offer) ? 1 : 0;
  return missing == 0;
}

// kube-scheduler does not evaluate a selector for a device that it cannot have.
bool DeviceSearch::MeetsFailure(std::size_t alternative) {
  const bool sees_all = Wanted(alternative).takes_all || Wanted(alternative).admin_access;
  for (std::size_t offer = 0; offer < count_; ++offer) {
    if (FitOf(alternative, offer) != Fit::kFailed ||
        (!sees_all && devices_.offers()[offer].whole > 0))
      continue;
    failure_ = {.offer = offer, .alternative = alternative};
    outcome_ = Outcome::kSelectorFailed;
    return true;
  }
  return false;
}

DeviceSearch::Outcome DeviceSearch::Next() {
  picks_.clear();
  steps_ = 0;
  outcome_ = Outcome::kNoRoom;
  if (fullest_first_) {
    boost::container::small_vector<std::int32_t, 16> free;
    for (std::size_t offer = 0; offer < count_; ++offer) free.push_back(devices_.FreeOf(offer));
    std::ranges::sort(order_, {}, [&](std::size_t offer) { return std::pair(free[offer], offer); });
  }
  // A request that fails by itself would otherwise fail again after each choice for those before.
  for (const DeviceDemand::Request& request : demand_.requests) {
    bool is_possible = demand_.requests.size() == 1 || !IsNeeded(request);
    for (std::size_t each = request.first; each < request.end && !is_possible; ++each) {
      if (MeetsFailure(each)) return outcome_;
      is_possible = HasEnough(each);
    }
    if (!is_possible) return outcome_;
  }
  if (!Serve(0)) return outcome_;
  is_first_ = false;
  return Outcome::kFound;
}

bool DeviceSearch::Serve(std::size_t request) {
  if (request == demand_.requests.size()) return true;
  const DeviceDemand::Request& own = demand_.requests[request];
  if (!IsNeeded(own)) return Serve(request + 1);
  for (std::size_t each = own.first; each < own.end && outcome_ == Outcome::kNoRoom; ++each) {
    if (MeetsFailure(each) || !HasEnough(each)) continue;
    if (Wanted(each).takes_all ? ServeAll(request, each)
                               : Choose(request, each, Wanted(each).count, 0))
      return true;
  }
  return false;
}

bool DeviceSearch::ServeAll(std::size_t request, std::size_t alternative) {
  const std::size_t before = picks_.size();
  bool has_all = !devices_.has_unusable_pool();
  for (std::size_t offer = 0; offer < count_ && has_all; ++offer)
    has_all =
        FitOf(alternative, offer) == Fit::kNotSelected || TryTake({offer, request, alternative});
  if (has_all && Serve(request + 1)) return true;
  while (picks_.size() > before) UndoLast();
  return false;
}

bool DeviceSearch::Choose(std::size_t request, std::size_t alternative, std::int64_t left,
                          std::size_t from) {
  if (left == 0) return Serve(request + 1);
  std::optional<std::size_t> failed;
  for (std::size_t at = from;
       static_cast<std::int64_t>(count_ - at) >= left && outcome_ == Outcome::kNoRoom; ++at) {
    const std::size_t offer = order_[at];
    if ((failed && AreAlike(*failed, offer)) || !TryTake({offer, request, alternative})) continue;
    if (Choose(request, alternative, left - 1, at + 1)) return true;
    UndoLast();
    failed = offer;
  }
  return false;
}

bool DeviceSearch::TryTake(const Pick& pick) {
  if (!IsOpen(pick.alternative, pick.offer)) return false;
  if (++steps_ > kMostSteps) {
    outcome_ = Outcome::kGaveUp;
    return false;
  }
  const DeviceDemand::Alternative& own = demand_.alternatives[pick.alternative];
  std::int64_t of_claim = 0;
  for (const Pick& earlier : picks_) {
    if (demand_.requests[earlier.request].claim != demand_.requests[pick.request].claim) continue;
    if (++of_claim == DeviceClaimSpec::kMostDevices ||
        (earlier.offer == pick.offer && !devices_.offers()[pick.offer].device().shareable))
      return false;
    for (const std::size_t each : own.constraints) {
      if (std::ranges::count(demand_.alternatives[earlier.alternative].constraints, each) > 0 &&
          (*AttributeOf(each, earlier.offer) == *AttributeOf(each, pick.offer)) ==
              demand_.constraints[each]->distinct)
        return false;
    }
  }
  if (!own.wanted->admin_access) devices_.Take(pick.offer, own.wanted->capacity, 1);
  picks_.push_back(pick);
  return true;
}

void DeviceSearch::UndoLast() {
  const Pick pick = picks_.back();
  picks_.pop_back();
  if (!Wanted(pick.alternative).admin_access)
    devices_.Take(pick.offer, Wanted(pick.alternative).capacity, -1);
}

bool DeviceSearch::AreAlike(std::size_t a, std::size_t b) const {
  for (std::size_t each = 0; each < demand_.alternatives.size(); ++each) {
    if (FitOf(each, a) != FitOf(each, b)) return false;
  }
  for (std::size_t each = 0; each < demand_.constraints.size(); ++each) {
    const DeviceAttribute* x = AttributeOf(each, a);
    const DeviceAttribute* y = AttributeOf(each, b);
    if (x != y && (x == nullptr || y == nullptr || *x != *y)) return false;
  }
  // Access as an administrator leaves no mark on a device.
  return devices_.HaveTheSameLeft(a, b) && std::ranges::none_of(picks_, [&](const Pick& each) {
           return each.offer == a || each.offer == b;
         });
}

std::int32_t DeviceSearch::score() const {
  constexpr std::size_t kScoreOfFirst = 8;
  std::size_t sum = 0;
  const Pick* last = nullptr;
  for (const Pick& pick : picks_) {
    if ((last == nullptr || last->request != pick.request) &&
        !Wanted(pick.alternative).name.empty())
      sum += kScoreOfFirst - (pick.alternative - demand_.requests[pick.request].first);
    last = &pick;
  }
  return static_cast<std::int32_t>(sum);
}

std::string DeviceSearch::DescribeFailure() const {
  const NodeDevices::Offer& offer = devices_.offers()[failure_.offer];
  for (const DeviceSelector& selector : demand_.alternatives[failure_.alternative].selectors) {
    const Result<bool> matches = selector.Matches(devices_.driver_of(offer), offer.device());
    if (matches.ok()) continue;
    return fmt::format("the device selector {:?} fails on {}/{}/{}: {}", selector.expression(),
                       devices_.driver_of(offer), devices_.sources()[offer.source].name(),
                       offer.device().name, matches.status().message());
  }
  return {};
}

DeviceAllocation::Entry DeviceSearch::EntryOf(const Pick& pick) const {
  const NodeDevices::Offer& offer = devices_.offers()[pick.offer];
  const Device& device = offer.device();
  DeviceAllocation::Entry entry{devices_.driver_of(offer), devices_.sources()[offer.source].name(),
                                device.name, Wanted(pick.alternative).admin_access,
                                device.shareable};
  if (!device.shareable) return entry;
  for (const auto& [key, capacity] : device.capacity)
    entry.consumed[key] = ShareOf(key, capacity, Wanted(pick.alternative).capacity, entry.driver)
                              .value_or(Quantity());
  return entry;
}

}  // namespace placement
