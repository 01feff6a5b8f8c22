#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "placement/cache.hpp"
#include "placement/io.hpp"
#include "placement/kube/client.hpp"

namespace placement::kube {

// A binding that was added, changed or deleted, or whose workload has changed. Valid during the
// call.
struct BindingUpdate {
  ObjectRef binding;
  std::string_view json;  // The whole object; empty if it was deleted.
  // The binding as a request. It has the workload's whole pod template or, if the workload cannot
  // be read, a warning. Null if the binding was deleted, or if `error` says why it cannot be read.
  const Request* request = nullptr;
  Status error;
  // The value of the annotation placement/rules on the binding's policy, if those rules were
  // applied to `request`.
  std::string_view policy_rules;
};

// Reports a change in whether a member cluster can be read. `problem` says what is wrong, with the
// remedy if that is known. It is empty once the member has been read in full, or has left the
// fleet.
struct MemberReport {
  std::string cluster;
  std::string uid;  // The uid of the member's Cluster object.
  std::string problem;
};

// Which API servers a LiveFleet watches, and whom it tells of changes.
struct LiveFleetOptions {
  // The client of Karmada's control plane. If it is null, the fleet is `members` alone, as plain
  // clusters.
  std::shared_ptr<const Client> control_plane;
  // The members' clients, by cluster name. A member without an entry is read through the control
  // plane's proxy.
  std::map<std::string, std::shared_ptr<const Client>> members;
  bool summaries_only = false;  // No member is read.
  // A member that has been out of reach for this long is judged by its summary until it is back.
  std::chrono::milliseconds stale_after = std::chrono::seconds(60);
  // How long AwaitSync waits for members once the control plane has been read. Those that take
  // longer are judged by their summaries until they have been read. Without it, it waits for all.
  std::optional<std::chrono::milliseconds> member_grace;

  // These are called from the fleet's own threads, and must not block for long. `on_binding`
  // follows the change to the cache, and its calls for one binding are in order.
  std::function<void(const BindingUpdate&)> on_binding;
  std::function<void(std::string_view message)> on_warning;
  std::function<void(const LoadedFleet&)> on_known;  // Hears each new value of LiveFleet::known.
  std::function<void(const MemberReport&)> on_member;

  // If a Cluster API node group stays below its target size for this long and gains no node, it
  // stops counting as room until it gains one.
  std::chrono::milliseconds provision_time = std::chrono::minutes(15);
};

// Whether the server has Karmada's API for clusters. Fails if it does not answer.
Result<bool> IsKarmada(const Client& server);

// Keeps a cache current from a Karmada control plane and its members, or from plain clusters, for
// as long as it lives.
class LiveFleet {
 public:
  // `cache` must outlive it.
  static Result<std::unique_ptr<LiveFleet>> Start(Cache& cache, LiveFleetOptions options);
  LiveFleet(const LiveFleet&) = delete;
  LiveFleet& operator=(const LiveFleet&) = delete;
  ~LiveFleet();

  // Waits until the control plane has been read, and each member has been read, been given up on,
  // or used up `member_grace`. Fails with the control plane's error once that has lasted for
  // `patience`, or with kCancelled. A plain cluster has no summary to fall back on, so its error
  // fails the wait in the same way.
  Status AwaitSync(std::chrono::milliseconds patience, const std::stop_token& stop = {});
  // Whether the fleet has been read as AwaitSync requires, and the data of the control plane has
  // not gone stale since.
  [[nodiscard]] bool current() const;

  // The PriorityClasses and PodGroups, for ReadRequests.
  [[nodiscard]] LoadedFleet known() const;

 private:
  class Impl;
  explicit LiveFleet(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

// ExportFleet calls this with the number of objects saved so far. The first call comes before
// anything is written. Return false to cancel.
using ExportProgress = std::function<bool(std::size_t saved)>;

// Reads the fleet as a LiveFleet would for a cache with `cache_options`, and saves what scheduling
// reads of it as a folder for LoadFleet. Returns the number of objects. `folder` must be new or
// empty, and is left as it was on an error. `patience` is as for LiveFleet::AwaitSync.
Result<std::size_t> ExportFleet(LiveFleetOptions options, CacheOptions cache_options,
                                const std::filesystem::path& folder,
                                std::chrono::milliseconds patience, const ExportProgress& progress);

}  // namespace placement::kube
