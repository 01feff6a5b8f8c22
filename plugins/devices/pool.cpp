#include "devices/pool.hpp"

#include <algorithm>
#include <set>

namespace placement {

DevicePool::DevicePool(std::vector<StoredObject> slices, const Interner& interner)
    : slices_(std::move(slices)),
      first_(slices_.front().As<ResourceSlice>()),
      node_(first_->reach.node_name) {
  std::ranges::sort(slices_, {}, &StoredObject::name);
  std::vector<const ResourceSlice*> newest;
  for (const StoredObject& each : slices_) {
    const auto* slice = each.As<ResourceSlice>();
    if (slice->reach.node_name != node_) node_.clear();
    if (!newest.empty() && slice->generation > newest.front()->generation) newest.clear();
    if (newest.empty() || slice->generation == newest.front()->generation) newest.push_back(slice);
  }
  usable_ = std::ssize(newest) == newest.front()->slice_count;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> counters;
  for (const ResourceSlice* slice : newest) {
    for (const auto& [set, amounts] : slice->counters) {
      for (const auto& [name, amount] : amounts) {
        if (!counters.try_emplace({set, name}, counters_.size()).second) usable_ = false;
        counters_.push_back(amount);
      }
    }
  }
  for (const ResourceSlice* slice : newest) AddDevices(*slice, counters, interner);
  std::set<std::string_view> names;
  for (const Entry& each : devices_) {
    if (!names.insert(each.device->name).second) usable_ = false;
  }
}

void DevicePool::AddDevices(
    const ResourceSlice& slice,
    const std::map<std::pair<std::string_view, std::string_view>, std::size_t>& counters,
    const Interner& interner) {
  for (const Device& device : slice.devices) {
    const DeviceReach* reach = device.reach ? &*device.reach : &slice.reach;
    if (reach->node_name.empty() && (devices_.empty() || devices_.back().reach != reach))
      matchers_.emplace_back(Labels(), reach->terms, interner);
    Entry& entry = devices_.emplace_back(Entry{&device, reach, matchers_.size() - 1});
    for (const auto& [set, amounts] : device.consumes) {
      for (const auto& [name, amount] : amounts) {
        const auto found = counters.find({set, name});
        if (found == counters.end()) {
          usable_ = false;
        } else {
          entry.consumes.emplace_back(found->second, amount);
        }
      }
    }
  }
}

bool DevicePool::Reaches(const Entry& entry, const NodeBlock& nodes, std::size_t row) const {
  if (!entry.reach->node_name.empty()) return entry.reach->node_name == nodes.name(row);
  return !matchers_[entry.matcher].Select(nodes, RowMask::Of(row)).empty();
}

void DevicePool::Select(const DeviceSelector& selector, std::span<Selected> selected) const {
  constexpr std::size_t kMostKept = 32;
  const std::scoped_lock lock(mutex_);
  auto kept =
      std::ranges::find_if(selections_, [&](const auto& each) { return each.first == selector; });
  if (kept == selections_.end()) {
    std::vector<Selected> own;
    own.reserve(devices_.size());
    for (const Entry& each : devices_) {
      const Result<bool> matches = selector.Matches(driver(), *each.device);
      own.push_back(!matches.ok() ? Selected::kError : *matches ? Selected::kYes : Selected::kNo);
    }
    if (selections_.size() == kMostKept) selections_.erase(selections_.begin());
    kept = selections_.emplace(selections_.end(), selector, std::move(own));
  }
  for (std::size_t i = 0; i < selected.size(); ++i) {
    if (selected[i] == Selected::kYes) selected[i] = kept->second[i];
  }
}

std::optional<Quantity> ShareOf(const std::string& key, const DeviceCapacity& capacity,
                                const ResourceList& wanted, std::string_view driver) {
  const Quantity* asked = QualifiedName::Of(key, driver).In(wanted, driver);
  if (!capacity.policy) return asked != nullptr ? *asked : capacity.value;
  const DeviceCapacity::Policy& policy = *capacity.policy;
  if (asked == nullptr) return policy.default_amount.value_or(capacity.value);
  if (!policy.valid_values.empty()) {
    const auto next = std::ranges::lower_bound(policy.valid_values, *asked);
    return next != policy.valid_values.end() ? std::optional(*next) : std::nullopt;
  }
  const Quantity least = policy.min.value_or(Quantity());
  Quantity amount = std::max(*asked, least);
  if (const std::int64_t step = policy.step.value_or(Quantity()).millis(); step > 0)
    amount += Quantity::FromMillis((step - (amount - least).millis() % step) % step);
  return policy.max && amount > *policy.max ? std::nullopt : std::optional(amount);
}

}  // namespace placement
