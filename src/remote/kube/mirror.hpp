#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "placement/document.hpp"
#include "src/remote/kube/watcher.hpp"

namespace placement::kube {

// Remembers the version of each object that a sink was told of, so as to tell it only what changes.
class Mirror {
 public:
  // A list: BeginList, a Put for each item, and EndList, which removes what the list lacked.
  void BeginList() { ++list_; }
  void Put(const Item& item, WatchSink& sink);  // Throws InputError.
  void EndList(std::string version, WatchSink& sink);

  // Applies one event of a watch, or returns the failure that it reports. Throws InputError.
  std::optional<Response> Apply(std::string_view event, io::JsonParser& parser, WatchSink& sink);

  // Where a watch resumes.
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] bool empty() const { return told_.empty(); }

 private:
  struct Told {
    std::string version;
    std::uint32_t list = 0;  // The last that had it.
  };

  std::unordered_map<std::string, Told> told_;  // By KeyOf.
  std::uint32_t list_ = 0;
  std::string version_;
};

}  // namespace placement::kube
