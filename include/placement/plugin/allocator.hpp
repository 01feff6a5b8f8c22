#pragma once

#include <any>
#include <span>
#include <string>
#include <string_view>
#include "placement/model/pod.hpp"
#include "placement/plugin/matching.hpp"
#include "placement/plugin/symbol.hpp"

namespace placement {

class NodeAllocator;

// What one pod or replica has taken on its node that is no mere amount, such as a certain device.
struct Attachment {
  const NodeAllocator* allocator = nullptr;
  std::any value;
  const void* holder = nullptr;  // The engine's note of whose it is.
};

// Says what pods take on their nodes. A plugin adds one to CacheOptions::allocators, and its filter
// reads NodeBlock::attachments_of. Whenever a pod or a replica comes to a node, the engine attaches
// what Allocate returns, and it takes that off again when the pod leaves. So forks, reservations,
// victims and releases all carry it, and the plugin keeps no ledger. Both functions must be pure.
class NodeAllocator {
 public:
  virtual ~NodeAllocator() = default;

  // What such a pod asks for, in any form that Allocate reads. Empty if it asks for nothing.
  [[nodiscard]] virtual std::string ClaimOf(const Labels& labels, const PodSpec& spec) const = 0;
  // Chooses for one pod, given what the node's other pods hold of every allocator. It must not
  // throw. A running pod can be on a node that has nothing left, so the result may be empty.
  [[nodiscard]] virtual std::any Allocate(std::string_view claim, const LabelSet& node_labels,
                                          std::span<const Attachment> taken) const = 0;
};

}  // namespace placement
