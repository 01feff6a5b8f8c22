#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <string>
#include <vector>

#include "common/pod_claim.hpp"
#include "volumes/resolve.hpp"
#include "volumes/topology_index.hpp"

namespace placement {

// How a claim that was not bound will be served.
struct VolumePlan {
  std::string volume;  // The PersistentVolume that it matched. Empty if one will be provisioned.
  std::string driver;
  std::string pool;  // The key of the CSIStorageCapacity that is charged `size`, if there is one.
  Quantity size;
  Labels topology;  // The labels of the nodes that will reach a provisioned volume.
};

// What one cluster has for claims that are not bound: its free volumes and its storage capacity,
// less what plans have taken.
class StorageSupply {
 public:
  // A claim that is not bound, prepared for Serve. It is valid while the supply does not change.
  struct Want {
    const VolumeClaim* claim;
    NodeMatcher allowed;                     // Where its class provisions.
    const TopologyIndex* volumes = nullptr;  // The free ones of its class.
    const TopologyIndex* pools = nullptr;    // Null unless its capacity is checked.
    std::vector<std::pair<const PersistentVolume*, NodeMatcher>>
        others;  // Volumes not in the index.
    bool provisions = false;
    bool is_met_anywhere =
        false;  // It is provisioned on any node, and takes nothing of this supply.
  };

  // What a claim was given on the last row that was served.
  struct Choice {
    const PersistentVolume* volume = nullptr;
    const CsiStorageCapacity* pool = nullptr;
  };
  struct Service {
    RowMask no_volume, no_storage;                      // The rows that cannot serve them all.
    boost::container::small_vector<Choice, 2> choices;  // For each want.
  };

  explicit StorageSupply(const Interner& interner) : interner_(&interner) {}

  // Takes in an object of any kind, or lets it go.
  void Note(const StoredObject& object, bool exists);
  void Charge(const VolumePlan& plan, int sign);

  [[nodiscard]] Want Prepare(const VolumeClaim& claim, const Catalog& catalog) const;
  // Serves one pod's wants, which must be in the order of their sizes, on each of `rows`. It lowers
  // `most`, if that is given, to a number of such pods that a row certainly does not exceed.
  [[nodiscard]] Service Serve(std::span<const Want> wants, const NodeBlock& nodes,
                              const RowMask& rows, RowValues* most = nullptr) const;

 private:
  template <typename T>
  using ByName = CowMap<std::string, T, std::hash<std::string>>;
  class Server;

  [[nodiscard]] const PersistentVolume* FindPromised(const VolumeClaim& claim,
                                                     const Catalog& catalog) const;

  const Interner* interner_;
  ByName<Cow<TopologyIndex>> volumes_, pools_;  // By class.
  ListsByKey<std::string> promised_;            // By claim, the volumes whose claimRef names it.
  ByName<int> taken_;                           // By volume.
  ByName<Quantity> charged_;                    // By pool.
};

}  // namespace placement
