#pragma once

#include <boost/container/vector.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "placement/plugin/cluster_view.hpp"

namespace placement {

// A number for each domain of a topology, most of them 0. Reading a block costs little where no
// domain has been touched, so a rule's cost follows the pods that it selects.
class DomainCounts {
 public:
  // With `by_node`, each labelled node is a domain of its own, whatever its label's value.
  DomainCounts(const ClusterView& cluster, SymbolId key, bool by_node = false);

  [[nodiscard]] SymbolId key() const { return key_; }
  [[nodiscard]] bool by_node() const { return by_node_; }
  [[nodiscard]] const RowMask& labelled(std::size_t block) const {
    return topology_->blocks[block].labelled;
  }
  [[nodiscard]] bool labels(Slot node) const { return labelled(BlockOf(node)).Test(RowOf(node)); }
  // The number of distinct domains among some labelled nodes, given by block.
  [[nodiscard]] std::size_t DomainsAmong(std::span<const RowMask> nodes) const;

  // Adds to the node's domain and returns true, unless the node lacks the label.
  bool Add(Slot node, std::int64_t amount = 1);
  [[nodiscard]] std::int64_t At(Slot node) const {
    return counts_.empty() ? 0 : CountOf(DomainOf(node));
  }
  // One of the node's Traits: its domain or, where it has one to itself, its count.
  [[nodiscard]] std::int64_t TraitOf(Slot node) const {
    return !labels(node) ? INT64_MIN : by_node_ ? At(node) : topology_->domain_of[node];
  }

  // A node of each domain that has been added to.
  [[nodiscard]] std::span<const Slot> touched() const { return touched_; }

  // Those of `rows` whose domain counts more than `bound`. Below 0, only touched domains are
  // judged.
  [[nodiscard]] RowMask RowsAbove(std::int64_t bound, std::size_t block, const RowMask& rows) const;
  // The domains with a node in the block. REQUIRES: not by_node().
  [[nodiscard]] std::span<const Topology::Domain> DomainsIn(std::size_t block) const {
    return topology_->blocks[block].domains;
  }
  [[nodiscard]] std::int64_t Of(const Topology::Domain& domain) const {
    return counts_.empty() ? 0 : CountOf(domain.id);
  }
  // Calls visit(row, count) for those of `rows` whose domain does not count 0.
  template <typename Visit>
  void ForEachCounted(std::size_t block, const RowMask& rows, const Visit& visit) const {
    (by_node_ && !counts_.empty() ? rows & touched_rows_[block] : RowsCounted(block, rows))
        .ForEach([&](std::size_t row) { visit(row, counts_[DomainOf(SlotAt(block, row))]); });
  }

 private:
  [[nodiscard]] std::size_t DomainOf(Slot node) const {
    return by_node_ ? node : topology_->domain_of[node];
  }
  [[nodiscard]] std::int64_t CountOf(std::size_t domain) const {
    return touched_rows_[domain / kBlockRows].Test(domain % kBlockRows) ? counts_[domain] : 0;
  }
  [[nodiscard]] RowMask RowsCounted(std::size_t block, const RowMask& rows) const;

  SymbolId key_;
  std::shared_ptr<const Topology> topology_;
  bool by_node_;
  // Empty until the first Add, and then set for touched domains only: there may be one a node.
  boost::container::vector<std::int64_t> counts_;
  std::vector<Slot> touched_;
  std::vector<RowMask> touched_rows_;  // By domain, in blocks: for nodes, their own rows.
};

}  // namespace placement
