#include "common/domain_counts.hpp"

namespace placement {

DomainCounts::DomainCounts(const ClusterView& cluster, SymbolId key, bool by_node)
    : key_(key), topology_(cluster.topology(key)), by_node_(by_node || topology_->one_node_each) {}

std::size_t DomainCounts::DomainsAmong(std::span<const RowMask> nodes) const {
  std::size_t count = 0;
  if (by_node_) {
    for (const RowMask& rows : nodes) count += rows.count();
    return count;
  }
  std::vector<bool> seen(topology_->domain_count);
  for (std::size_t block = 0; block < nodes.size() && count < seen.size(); ++block) {
    for (const Topology::Domain& domain : topology_->blocks[block].domains) {
      if (seen[domain.id] || (domain.rows & nodes[block]).empty()) continue;
      seen[domain.id] = true;
      ++count;
    }
  }
  return count;
}

bool DomainCounts::Add(Slot node, std::int64_t amount) {
  if (!labels(node)) return false;
  if (counts_.empty()) {
    counts_.resize(by_node_ ? topology_->domain_of.size() : topology_->domain_count + 1,
                   boost::container::default_init);
    touched_rows_.resize(counts_.size() / kBlockRows + 1);
  }
  const auto domain = static_cast<Slot>(DomainOf(node));
  counts_[domain] = CountOf(domain) + amount;
  RowMask& touched = touched_rows_[BlockOf(domain)];
  if (!touched.Test(RowOf(domain))) touched_.push_back(node);
  touched.Set(RowOf(domain));
  return true;
}

RowMask DomainCounts::RowsAbove(std::int64_t bound, std::size_t block, const RowMask& rows) const {
  RowMask above;
  if (counts_.empty()) return above;
  if (by_node_) {
    ForEachCounted(block, rows,
                   [&](std::size_t row, std::int64_t count) { above.Set(row, count > bound); });
    return above;
  }
  for (const Topology::Domain& domain : topology_->blocks[block].domains) {
    if (CountOf(domain.id) > bound) above |= domain.rows;
  }
  return above & rows;
}

RowMask DomainCounts::RowsCounted(std::size_t block, const RowMask& rows) const {
  RowMask counted;
  if (counts_.empty()) return counted;
  for (const Topology::Domain& domain : topology_->blocks[block].domains) {
    if (CountOf(domain.id) != 0) counted |= domain.rows;
  }
  return counted & rows;
}

}  // namespace placement
