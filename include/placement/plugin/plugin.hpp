#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "placement/cache.hpp"
#include "placement/model/request.hpp"
#include "placement/registry.hpp"
#include "placement/status.hpp"

namespace placement {

class Handle;

// Final scores, of clusters and of nodes, run from 0 to this before they are weighted.
inline constexpr std::int32_t kMaxScore = 100;

// The base of every extension point; one plugin may implement several. The engine calls a plugin
// from many threads at once, so it keeps nothing that changes: what belongs to one request goes in
// the CycleState. If a plugin throws, that request alone fails, with kPluginError.
// A method that a later version adds to an extension point will have a default.
class Plugin {
 public:
  virtual ~Plugin() = default;

  // Refuses a request that this plugin cannot make sense of.
  virtual Status Validate(const Request& /*request*/) const { return {}; }
  // Adds what the cache must keep for this plugin.
  virtual void ExtendCache(CacheOptions& /*options*/) const {}
  // Called once by a Scheduler, before it takes any request.
  virtual void Start(Handle& /*handle*/) const {}
};

// Scratch space for one request, in which a plugin stores what it works out in one step and reads
// in a later one. It holds at most one value of each type.
class CycleState {
 public:
  // Find also looks in `parent`.
  explicit CycleState(const CycleState* parent = nullptr) : parent_(parent) {}

  // Stores a value in place of any other of its type. It stays at one address.
  template <typename T>
  T& Put(T value) {
    Value stored(new T(std::move(value)), [](void* own) { delete static_cast<T*>(own); });
    return *static_cast<T*>(Store(&kTag<T>, std::move(stored)));
  }

  template <typename T>
  [[nodiscard]] const T* Find() const {
    const void* own = FindOwn(&kTag<T>);
    if (own == nullptr && parent_ != nullptr) return parent_->Find<T>();
    return static_cast<const T*>(own);
  }

  // These throw if there is no such value. Only this state's own values can be changed.
  template <typename T>
  [[nodiscard]] const T& Get() const {
    return *Required(Find<T>());
  }
  template <typename T>
  [[nodiscard]] T& Change() {
    return *Required(static_cast<T*>(FindOwn(&kTag<T>)));
  }

 private:
  using Value = std::unique_ptr<void, void (*)(void*)>;
  template <typename T>
  static constexpr char kTag = 0;

  template <typename T>
  static T* Required(T* value) {
    if (value == nullptr) throw std::logic_error("it read cycle state that was never stored");
    return value;
  }
  [[nodiscard]] void* FindOwn(const void* tag) const {
    for (const auto& [key, value] : values_) {
      if (key == tag) return value.get();
    }
    return nullptr;
  }
  void* Store(const void* tag, Value value);

  const CycleState* parent_;
  std::vector<std::pair<const void*, Value>> values_;
};

// A factory for a plugin without arguments.
template <typename P>
PluginFactory FactoryOf() {
  return [](const std::any& args) -> Result<std::shared_ptr<const Plugin>> {
    if (args.has_value()) return Status::Invalid("", "takes no arguments");
    return std::shared_ptr<const Plugin>(std::make_shared<const P>());
  };
}

// A factory for a plugin that is constructed from Args, and has `static Status Check(const Args&)`.
template <typename P, typename Args>
PluginFactory FactoryOf() {
  return [](const std::any& args) -> Result<std::shared_ptr<const Plugin>> {
    const Args defaults{};
    const Args* given = args.has_value() ? std::any_cast<Args>(&args) : &defaults;
    if (given == nullptr) return Status::Invalid("", "was given arguments of another type");
    if (Status status = P::Check(*given); !status.ok()) return status;
    return std::shared_ptr<const Plugin>(std::make_shared<const P>(*given));
  };
}

}  // namespace placement
