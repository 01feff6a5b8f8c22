#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "placement/io.hpp"

// Link placement::io.
namespace placement {

// What one call of a FleetUpdater did.
struct UpdateReport {
  std::uint64_t snapshot = 0;      // The fleet's version afterwards.
  std::size_t objects = 0;         // How many objects of the input were not skipped.
  std::size_t deleted = 0;         // How many objects Replace removed.
  std::vector<std::string> notes;  // For the user: what was skipped, and the like.
};

// Changes a cache that is in use, from the JSON or YAML that a watch delivers. Each call makes all
// of its changes or, on an error, none. Safe to call from any thread.
//
// No call resets a cluster that exists. Once a Cluster object has been applied or deleted, only a
// Cluster object creates a cluster, and a node or pod of an unknown one is refused. So a late event
// cannot bring a deleted cluster back. Until then, naming a cluster creates it, as in files.
class FleetUpdater {
 public:
  // `cache` must outlive it. `loaded` is what LoadFleet returned, if that filled the cache.
  explicit FleetUpdater(Cache& cache, LoadedFleet loaded = {});

  // Adds the input's objects. Each replaces the stored object of the same kind and name.
  Result<UpdateReport> Apply(Input input);
  // Deletes the input's objects. It needs only the type and metadata of each, and skips those that
  // the cache does not have.
  Result<UpdateReport> Delete(Input input);
  // Makes the input's objects the only ones of their kind in input.cluster, as after a new list.
  // `kind` is any kind that lives in a member cluster, such as Node, Pod or LimitRange. Blank
  // text is refused; an empty list deletes them all.
  Result<UpdateReport> Replace(std::string_view kind, Input input);

  // The PriorityClasses and PodGroups as they are now, for RequestOptions. It has no notes.
  [[nodiscard]] std::shared_ptr<const LoadedFleet> loaded() const;
  // Replaces what loaded() returns, for a host that has learnt of the objects by other means.
  void SetLoaded(LoadedFleet loaded);

 private:
  template <typename Update>
  Result<UpdateReport> Run(Input input, const Update& update);
  void Store(LoadedFleet loaded);

  Cache& cache_;
  std::mutex update_mutex_;  // Held through a whole call.
  mutable std::mutex loaded_mutex_;
  std::shared_ptr<const LoadedFleet> loaded_;
};

}  // namespace placement
