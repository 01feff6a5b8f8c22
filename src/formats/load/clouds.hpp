#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "placement/document.hpp"
#include "placement/simulated_provider.hpp"
#include "src/formats/load/definitions.hpp"
#include "src/formats/text/object.hpp"

// From a fleet's objects to a description of the cloud of each cluster that can grow or has prices.
namespace placement::io {

// On a node: the MachineSet or MachinePool that made it.
inline constexpr std::string_view kMachineOwnerAnnotation = "cluster.x-k8s.io/owner-name";

struct Clouds {
  std::map<std::string, SimulatedCloud, std::less<>> by_cluster;
  KindCounts skipped;  // What turned out to bear on no group.
  std::vector<std::string> notes;
};

// The objects that describe growth. They refer to each other, so they are kept as they were written
// until the whole fleet has been read.
class CloudObjects {
 public:
  // The nodes of one MachineSet or MachinePool.
  struct Machines {
    std::vector<std::string> names;
    std::optional<Node> sample;  // The first by name that is not cordoned.
  };
  using MachinesByOwner =
      std::map<std::pair<std::string, std::string>, Machines>;  // Cluster first.
  using DefaultOwner = std::function<std::string_view(const Object&)>;

  // False if the object is not of such a kind.
  bool Keep(const Object& object, Position position);
  // Remembers the node if Cluster API has marked it.
  void NoteMachine(const Node& node);
  void Append(CloudObjects&& later);

  // The result does not depend on the order of the objects. Throws InputError.
  [[nodiscard]] Clouds Decode(std::span<const File> files, Definitions& definitions,
                              const DefaultOwner& default_owner) const;

 private:
  struct Kept {
    Tree tree;
    Position position;
  };

  std::vector<Kept> kept_;
  MachinesByOwner machines_;
};

// What a cache should know of the clouds. Adds to `notes`. Throws InputError.
[[nodiscard]] ChangeBatch ChangesOf(Clouds clouds, std::vector<std::string>& notes);

}  // namespace placement::io
