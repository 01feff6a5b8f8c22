#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "src/remote/kube/watcher.hpp"

namespace placement::kube {

// A GET of the collection, with its selectors.
[[nodiscard]] Call CallOn(const Collection& collection);

// "namespace/name". Throws InputError.
[[nodiscard]] std::string KeyOf(const io::Object& object);

// The way through the pages of a list.
class Pages {
 public:
  explicit Pages(const Collection& collection)
      : start_(CallOn(collection)), page_size_(collection.page_size) {}

  [[nodiscard]] Call NextCall() const;
  // Visits the items of the reply to that call.
  Status Read(std::string_view body, const std::function<void(const Item&)>& visit);

  // Whether the next call is for a first page, as it is again after the last one.
  [[nodiscard]] bool at_start() const { return token_.empty(); }
  [[nodiscard]] const std::string& version() const { return version_; }

  void Restart() { token_.clear(); }
  // The server no longer has the state that the first page came from. Starts again with larger
  // pages, so as to be quicker.
  void Expire();

 private:
  Call start_;
  int page_size_;
  std::string token_;
  std::string version_;
};

}  // namespace placement::kube
