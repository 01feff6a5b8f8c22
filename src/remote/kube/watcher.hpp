#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "placement/kube/client.hpp"
#include "src/formats/text/object.hpp"

// Paged lists, and watches that keep a copy of a collection current.
namespace placement::kube {

struct Collection {
  std::string path;  // "/api/v1/pods"
  std::string label_selector;
  std::string field_selector;
  int page_size = 500;
  // A 404 is trouble, however often it comes, and never means that the objects were deleted.
  bool must_exist = false;
  // Its lists do not wait for those of other Clients.
  bool urgent = false;
  // If it is set, watches are short enough for a server that hangs to be noticed within this time.
  std::optional<std::chrono::milliseconds> notice_within;
};

// One object as the server sent it. Valid during the call.
struct Item {
  const io::Object& object;  // With its type, although a list's items lack it.
  std::string_view json;
  // Why `json` cannot be parsed, as when it is nested too deeply. `object` then has only its upper
  // levels, which are enough to say which object it is.
  Status fault;
};

// The member resourceVersion of `holder`. Versions only ever prompt a second look, so one that is
// no number is 0.
[[nodiscard]] std::int64_t VersionIn(io::Value holder);

// Visits each object once. Fails with kNotImplemented if the server has no such collection.
Status List(const Client& client, const Collection& collection,
            const std::function<void(const Item&)>& visit, const std::stop_token& stop = {});

// The calls for one watch never overlap, and must not throw or block for long.
class WatchSink {
 public:
  virtual ~WatchSink() = default;

  // After a new list, only what differs from the old one is told.
  virtual void Put(const Item& item) = 0;
  virtual void Remove(std::string_view namespace_name, std::string_view name) = 0;
  // Follows each page, and each run of events that arrived together.
  virtual void Flush() = 0;

  // The copy is whole and current, for the first time or again. A collection that the server does
  // not have counts as empty, with `exists` false, and is looked for again now and then.
  virtual void InSync(bool exists) = 0;
  // An attempt to list or watch failed, or the server has gone silent. It tries again by itself.
  virtual void Trouble(const Status& why) = 0;
  // Comes before the Trouble of a server that has gone silent, with the time of its last word.
  virtual void SilentSince(std::chrono::steady_clock::time_point /*time*/) {}
};

struct WatcherOptions {
  int threads = 2;  // That parse and call the sinks.
  // Lists under way at once. One Client gets a quarter of them, and those that have failed before
  // get half, so that servers that hang cannot hold up the others for long.
  std::size_t max_lists = 16;
  // A list that has waited this long for a page counts against its own Client only.
  std::chrono::milliseconds slow_page = std::chrono::seconds(1);
  std::size_t max_event_bytes = std::size_t{16} << 20;

  // The server is asked to end each watch after one to one and a half times this.
  std::chrono::seconds watch_timeout{120};
  // A server is silent if it takes this long to begin a watch, or to end one whose time is up.
  std::chrono::milliseconds patience = std::chrono::seconds(15);
  std::chrono::milliseconds page_timeout = std::chrono::seconds(60);
  // The wait after a failure doubles from the first to the last. Up to half is taken off at random.
  std::chrono::milliseconds first_backoff{250};
  std::chrono::milliseconds last_backoff = std::chrono::seconds(15);
  // Between looks for a collection that the server does not have.
  std::chrono::milliseconds absent_interval = std::chrono::seconds(30);
};

struct WatchServices;

// Runs many watches on a few threads.
class Watcher {
 public:
  explicit Watcher(const WatcherOptions& options = {});
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  // Lists, then watches, until the result is dropped, which must be before the Watcher ends.
  // Dropping it waits for a call to the sink that is under way, unless it is dropped from that very
  // call. Any sink may start and drop watches, as long as no two drop each other's.
  [[nodiscard]] std::shared_ptr<void> Watch(std::shared_ptr<const Client> client,
                                            Collection collection, std::shared_ptr<WatchSink> sink);

 private:
  std::unique_ptr<WatchServices> services_;
};

}  // namespace placement::kube
