#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "placement/kube/live_fleet.hpp"
#include "src/formats/kinds/kind_table.hpp"
#include "src/remote/kube/task_queue.hpp"
#include "src/remote/kube/watcher.hpp"

// The watcher's threads decode objects. All else happens on one loop, so the feed needs no locks.
namespace placement::kube {

// Takes one object as a line of JSON. `cluster` owns it, or is empty for the control plane. `file`
// is a word such as "nodes", and the lines of each of a cluster's files are consecutive.
using SaveLine =
    std::function<void(std::string_view cluster, std::string_view file, std::string_view line)>;

// What the parts of a feed share.
struct FeedContext {
  void Warn(std::string_view message) const {
    if (options.on_warning) options.on_warning(message);
  }

  LiveFleetOptions options;
  const io::KindTable kinds;
  bool saves = false;  // For an export, sources keep the text of their objects.
  TaskQueue loop;
  Watcher watcher{WatcherOptions()};
  ChangeBatch changes;  // Applied as one at the end of the round.
  // Sources that have neither been whole nor failed.
  std::size_t loading_control_plane = 0;
  std::size_t loading_members = 0;
};

using ObjectKey = std::pair<std::string, std::string>;  // Namespace and name.

// "/apis/apps/v1/deployments", or the same within a namespace.
[[nodiscard]] std::string CollectionPath(std::string_view api_version, std::string_view resource,
                                         std::string_view namespace_name = {});

// A copy in `tree`, whose errors name a field without the list or the event around it.
[[nodiscard]] inline io::Object Detach(const io::Object& object, io::Tree& tree) {
  return io::Object(io::Value(tree, object.CopyTo(tree)));
}

// What an object of a defined kind tells the cache. Throws InputError.
[[nodiscard]] Change DecodeAs(const KindDefinition& kind, const io::Object& object,
                              std::string_view cluster);

// One watched collection. No handler is called once it has been destroyed.
class Source {
 public:
  enum class Health : std::uint8_t {
    kLoading,
    kWhole,
    kBehind,  // It was whole, and has been out of reach for less than `stale_after`.
    kLost,
    kAbsent,  // The server has no such kind.
  };

  struct Handlers {
    // Runs on any thread, and may throw InputError. It returns what to do on the loop.
    std::function<Task(const Item&, const ObjectKey&)> decode;
    std::function<void(const ObjectKey&)> remove;
    // For an object that cannot be decoded. Without it, the last version that could be stands.
    std::function<void(const ObjectKey&)> refuse;
    std::function<void()> health_changed;
    // In place of `refuse`, for what must still count somehow. It runs as `decode` does.
    std::function<Task(const Item&, const ObjectKey&, const Status& why)> salvage;
  };

  // `place` names the server in warnings.
  Source(FeedContext& context, std::shared_ptr<const Client> client, std::string place,
         Collection collection, Handlers handlers);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  [[nodiscard]] Health health() const { return health_; }
  [[nodiscard]] bool failed() const {
    return health_ == Health::kLost || health_ == Health::kAbsent;
  }
  [[nodiscard]] std::string_view resource() const { return resource_; }
  // "cannot read pods: 403 Forbidden", unless it is loading or whole.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  // When it was last whole or, if it never was, when it started.
  [[nodiscard]] std::chrono::steady_clock::time_point troubled_since() const { return since_; }

  void Save(std::string_view cluster, const SaveLine& save) const;
  [[nodiscard]] bool saved_nothing() const { return saved_.empty(); }

 private:
  class Sink;

  void Set(Health health);
  void Fail(Health health, std::string_view why);
  void Trouble(const Status& why, std::chrono::steady_clock::time_point since);

  FeedContext& context_;
  std::size_t& loading_;  // The one of the context's counts that it is in.
  std::string place_;
  std::string resource_;
  Handlers handlers_;
  Health health_ = Health::kLoading;
  std::string problem_;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
  std::map<ObjectKey, std::string> saved_;
  std::shared_ptr<Source*> self_ = std::make_shared<Source*>(this);  // Tasks hold it weakly.
  std::shared_ptr<void> watch_;
};

}  // namespace placement::kube
