#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "placement/kube/client.hpp"
#include "src/io/decode/object.hpp"

// Paged lists, and watches that keep a copy of a collection current.
namespace placement::kube {

struct Collection {
  std::string path;  // "/api/v1/pods"
  std::string label_selector;
  std::string field_selector;
};

// One object as the server sent it. Valid during the call.
struct Item {
  const io::Object& object;  // With its type, although a list's items lack it.
  std::string_view json;
};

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
};

// Runs many watches on a few threads.
class Watcher {
 public:
  Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  // Lists, then watches, until the result is dropped, which must be before the Watcher ends.
  // Dropping it waits for a call to the sink that is under way, unless it is dropped from that very
  // call. Any sink may start and drop watches.
  [[nodiscard]] std::shared_ptr<void> Watch(std::shared_ptr<const Client> client,
                                            Collection collection, std::shared_ptr<WatchSink> sink);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace placement::kube
