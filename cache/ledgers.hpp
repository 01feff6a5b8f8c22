#pragma once

#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include "cache/columns/resident.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/ledger.hpp"

namespace placement::detail {

// One cluster's ledgers, which copies share until one of them writes. The methods pass an event on
// to each ledger that it concerns, and `cluster` is the cluster that has these ledgers.
class Ledgers {
 public:
  [[nodiscard]] bool empty() const { return !entries_; }
  [[nodiscard]] const Ledger* Find(const std::type_info& type) const;

  std::vector<Slot> ObjectChanged(const ClusterView& cluster, const StoredObject* before,
                                  const StoredObject* after, const Interner& interner,
                                  const CacheOptions& options);
  void NodeChanged(const ClusterView& cluster, Slot node);
  void AddPod(const ClusterView& cluster, Slot node, const Resident& pod, const Interner& interner);
  void RemovePod(const ClusterView& cluster, Slot node, const Resident& pod,
                 Ledger::Departure departure, const Interner& interner);
  void ListDevices(const ClusterView& cluster, Slot node, const Resident& replica,
                   std::vector<std::string>& names) const;

 private:
  struct Entry {
    Entry() = default;
    Entry(const Entry& other) : allocator(other.allocator), ledger(other.ledger->Clone()) {}
    Entry& operator=(const Entry&) = delete;
    ~Entry() = default;

    std::shared_ptr<const Allocator> allocator;
    std::unique_ptr<Ledger> ledger;
  };

  // Opens the ledger if need be.
  Ledger& Write(const std::shared_ptr<const Allocator>& allocator, const ClusterView& cluster,
                const Interner& interner);

  Cow<std::vector<Cow<Entry>>> entries_;
};

}  // namespace placement::detail
