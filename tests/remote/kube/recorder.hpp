#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "src/remote/kube/watcher.hpp"
#include "tests/remote/kube/await.hpp"

namespace placement::testing {

using Told = std::vector<std::string>;

// Notes what a watch tells, as "+name", "?name" if it cannot be parsed, "-name", "sync", "absent"
// and "trouble".
class Recorder : public kube::WatchSink {
 public:
  void Put(const kube::Item& item) override {
    unflushed_.push_back((item.fault.ok() ? "+" : "?") + item.object.Name());
    const std::scoped_lock lock(mutex_);
    last_item_ = std::string(item.object.kind()).append(" ").append(item.json);
  }
  void Remove(std::string_view /*namespace_name*/, std::string_view name) override {
    unflushed_.push_back(std::string("-").append(name));
  }
  void Flush() override {
    const std::scoped_lock lock(mutex_);
    told_.insert(told_.end(), unflushed_.begin(), unflushed_.end());
    unflushed_.clear();
  }
  void InSync(bool exists) override {
    const std::scoped_lock lock(mutex_);
    told_.emplace_back(exists ? "sync" : "absent");
  }
  void Trouble(const Status& why) override {
    const std::scoped_lock lock(mutex_);
    if (told_.empty() || told_.back() != "trouble") told_.emplace_back("trouble");
    trouble_ = why.ToString();
  }

  // Waits for `last`, and takes all that was told up to it.
  Told Until(const std::string& last) {
    Told taken{"no " + last};
    static_cast<void>(Await([&] {
      const std::scoped_lock lock(mutex_);
      const auto found = std::find(told_.begin(), told_.end(), last);
      if (found == told_.end()) return false;
      taken.assign(told_.begin(), found + 1);
      told_.erase(told_.begin(), found + 1);
      return true;
    }));
    return taken;
  }
  // Its kind, a space and its text.
  std::string last_item() {
    const std::scoped_lock lock(mutex_);
    return last_item_;
  }
  std::string trouble() {
    const std::scoped_lock lock(mutex_);
    return trouble_;
  }

 private:
  Told unflushed_;
  std::mutex mutex_;
  Told told_;
  std::string last_item_;
  std::string trouble_;
};

}  // namespace placement::testing
