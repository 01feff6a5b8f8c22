#include "placement/model/device_selector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>

#include "src/core/model/cel/evaluator.hpp"

namespace placement {
namespace {

template <typename T>
void AppendToKey(const T& value, std::string& key) {
  if constexpr (std::is_same_v<T, DeviceVersion>) {
    AppendToKey(value.text, key);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    AppendToKey(value.size(), key);
    key += value;
  } else {
    key.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
}

// Sets `key` to all of the device that `reads` covers.
void DescribeDevice(std::string_view driver, const Device& device, const cel::Reads& reads,
                    std::string& key) {
  key.assign(1, device.shareable ? 's' : 'e');
  AppendToKey(driver, key);
  if (reads.names.empty() && !reads.everything) return;
  const auto add_name = [&](const std::string& name, std::size_t type) {
    const auto may_be = [&](const std::string& read) { return name.ends_with(read); };
    if (!reads.everything && std::ranges::none_of(reads.names, may_be)) return false;
    key += static_cast<char>(type);
    AppendToKey(name, key);
    return true;
  };
  for (const auto& [name, value] : device.attributes) {
    if (add_name(name, value.index()))
      std::visit([&](const auto& each) { AppendToKey(each, key); }, value);
  }
  for (const auto& [name, capacity] : device.capacity) {
    if (add_name(name, std::variant_size_v<DeviceAttribute>)) AppendToKey(capacity.value, key);
  }
}

Result<bool> VerdictOf(const cel::Value& value) {
  if (const bool* truth = value.As<bool>()) return *truth;
  const auto* error = value.As<cel::Error>();
  if (error == nullptr)
    return Status::Invalid(
        "", fmt::format("its result is of the type {}, not bool", value.type_name()));
  if (error->is_unknown) return true;
  constexpr std::size_t kMostQuoted = 200;
  return Status::Invalid("", error->message.substr(0, kMostQuoted));
}

}  // namespace

class DeviceSelector::Impl {
 public:
  Impl(std::string_view text, cel::Program program) : text(text), program(std::move(program)) {}

  // GPUs differ in their UUIDs, which few expressions read. So verdicts are kept by the part of a
  // device that evaluations have read so far, and are dropped when one reads more.
  Result<bool> Matches(std::string_view driver, const Device& device) const {
    constexpr std::size_t kMostVerdicts = 1 << 16;
    const std::scoped_lock lock(mutex_);
    DescribeDevice(driver, device, reads_, key_);
    if (const auto found = verdicts_.find(key_); found != verdicts_.end()) return found->second;
    const std::pair before(reads_.names.size(), reads_.everything);
    Result<bool> verdict = VerdictOf(cel::Evaluate(program, driver, device, reads_));
    if (before != std::pair(reads_.names.size(), reads_.everything) ||
        verdicts_.size() == kMostVerdicts) {
      verdicts_.clear();
      DescribeDevice(driver, device, reads_, key_);
    }
    verdicts_.emplace(key_, verdict);
    return verdict;
  }

  const std::string text;
  const cel::Program program;

 private:
  mutable std::mutex mutex_;
  mutable cel::Reads reads_;
  mutable std::string key_;
  mutable std::unordered_map<std::string, Result<bool>> verdicts_;
};

Result<DeviceSelector> DeviceSelector::Compile(std::string_view expression) {
  // Each pod's claim repeats the expressions of its template.
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const Impl>, std::less<>> compiled;
  static std::size_t size_after_sweep = 0;
  const std::scoped_lock lock(mutex);
  if (const auto found = compiled.find(expression); found != compiled.end()) {
    if (auto impl = found->second.lock()) return DeviceSelector(std::move(impl));
  }
  Result<cel::Program> program = cel::Parse(expression);
  if (!program.ok()) return program.status();
  if (compiled.size() > 2 * size_after_sweep) {
    std::erase_if(compiled, [](const auto& each) { return each.second.expired(); });
    size_after_sweep = compiled.size();
  }
  auto impl = std::make_shared<const Impl>(expression, *std::move(program));
  compiled.insert_or_assign(std::string(expression), impl);
  return DeviceSelector(std::move(impl));
}

const std::string& DeviceSelector::expression() const { return impl_->text; }
const std::string& DeviceSelector::unsupported() const { return impl_->program.unsupported; }

Result<bool> DeviceSelector::Matches(std::string_view driver, const Device& device) const {
  return impl_->Matches(driver, device);
}

}  // namespace placement
