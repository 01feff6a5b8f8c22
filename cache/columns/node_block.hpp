#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/columns/resident.hpp"
#include "cache/columns/resource_table.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/mask_index.hpp"

namespace placement::detail {

struct TaintRecord {
  Symbol key, value;
  TaintEffect effect = TaintEffect::kNoSchedule;
  bool operator==(const TaintRecord&) const = default;
};

[[nodiscard]] std::vector<TaintRecord> InternTaints(const std::vector<Taint>& taints,
                                                    const Interner& interner);

// A node as stored. It keeps alive the symbols of its block's indexes.
struct NodeRecord {
  struct Image {
    Symbol name;
    std::int64_t size_bytes = 0;
    bool operator==(const Image&) const = default;
  };

  Symbol name;
  bool unschedulable = false;
  bool upcoming = false;
  bool marked_to_stay = false;  // By an annotation for the Cluster Autoscaler or for Karpenter.
  std::int64_t cpu_capacity = 0;
  std::int64_t memory_capacity = 0;
  LabelSet labels;
  std::vector<TaintRecord> taints;
  std::vector<Image> images;
  Amounts allocatable;
  std::vector<std::int64_t> derived;
};

[[nodiscard]] NodeRecord MakeNodeRecord(const Node& node, const Interner& interner,
                                        const CacheOptions& options);

// A row is in use from the first mention of its node's name, which a pod may make.
struct NodeRow {
  Cow<NodeRecord> node;  // Only the name counts unless the row is present.
  std::vector<Cow<Resident>> residents;
  Cow<std::vector<std::int64_t>> companion;  // The derived values of its CustomNodeResource.
};

// The present rows in the order of their names.
struct NameOrder {
  std::array<std::uint8_t, kBlockRows> row_at{};
  std::array<std::uint8_t, kBlockRows> rank_of{};
  std::array<SymbolId, kBlockRows> name_of{};  // By row. The records are four pointers away.
};

struct NodeBlockData {
  // What every request reads comes first.
  Cow<LabelIndex> labels;
  Cow<MaskIndex<TaintEntry>> taints;
  Cow<NameOrder> order;
  RowMask present, unschedulable, hard_tainted;
  ResourceTable resources;
  RowMask soft_tainted, upcoming;
  std::vector<StoredColumn> derived;
  Cow<MaskIndex<ImageEntry>> images;
  Cow<MaskIndex<PortEntry>> ports;
  Cow<CowVector<Cow<NodeRow>, 16>> rows;

  // REQUIRES: the row is in use.
  [[nodiscard]] const NodeRow& row(std::size_t index) const { return *(*rows)[index]; }
  // REQUIRES: the row is present.
  [[nodiscard]] const std::string& name(std::size_t row) const {
    return order->name_of[row].text();
  }
  // How many present rows have a lower name.
  [[nodiscard]] std::size_t RankOf(std::string_view node_name) const;

  [[nodiscard]] std::optional<std::size_t> Find(std::string_view node_name) const;

  // Puts `next` in the row, touching only the indexes that differ. Without `is_present` it must
  // hold nothing but the name. Returns whether labels or presence changed.
  bool SetNode(std::size_t row, NodeRecord next, bool is_present);
  // An empty Cow stands for no CustomNodeResource.
  void SetCompanion(std::size_t row, Cow<std::vector<std::int64_t>> values);
  // The two halves of adding a resident: what plugins see of it, and its entry in the row.
  void Occupy(std::size_t row, const Resident& resident, const Interner& interner);
  void List(std::size_t row, Cow<Resident> resident);
  // Puts a resident in the place of one that takes just the same, and has no claims.
  void Relist(std::size_t row, const Cow<Resident>& old, Cow<Resident> like);
  // REQUIRES: this very object is on the row.
  void RemoveResident(std::size_t row, const Cow<Resident>& resident, const Interner& interner);

 private:
  NodeRow& WriteRow(std::size_t row) { return rows.Write().Write(row).Write(); }
  void SetPresent(std::size_t row, SymbolId node_name, bool is_present);
  void Charge(std::size_t row, const Resident& resident, int sign, const Interner& interner);
  void AddDerived(std::size_t row, const std::vector<std::int64_t>& values, int sign);
};

}  // namespace placement::detail
