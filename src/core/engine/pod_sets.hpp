#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "cache/fleet_data.hpp"
#include "placement/plugin/replica.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

// The pods that a request stands for, cluster by cluster. A workload has one pod set, a set of
// components has one for each component, and any other object has none. PodRewriters can change
// the pods for some clusters, and the clusters that get the same changes share a variant.
class PodSets {
 public:
  struct Variant {
    std::unique_ptr<const Request> request;  // Null in variant 0, which is the pods as written.
    std::vector<Replica> replicas;           // One for each pod set, the largest request first.
    Limit refusal;
    std::vector<std::string> warnings;
    std::vector<Unchecked> unchecked;
    std::optional<PodRewriter::Outcome::Count> count;
  };

  PodSets() = default;
  // The pods as written, for every cluster. `request` must outlive the result.
  PodSets(const Request& request, const detail::FleetData& fleet);
  // The same after the pipeline's PodRewriters. Throws PluginError.
  PodSets(const Request& request, const FleetView& fleet, const Pipeline& pipeline);

  // The number of pod sets, which is the same in every variant.
  [[nodiscard]] std::size_t size() const { return written_.replicas.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::span<const Replica> as_written() const { return written_.replicas; }
  [[nodiscard]] std::span<const Replica> In(Slot cluster) const {
    return variant(VariantOf(cluster)).replicas;
  }

  [[nodiscard]] std::size_t variant_count() const { return 1 + rewritten_.size(); }
  [[nodiscard]] bool fixes_any_count() const {
    return std::ranges::any_of(rewritten_,
                               [](const Variant& each) { return each.count.has_value(); });
  }
  [[nodiscard]] std::size_t VariantOf(Slot cluster) const {
    return cluster < variant_of_.size() ? variant_of_[cluster] : 0;
  }
  [[nodiscard]] const Variant& variant(std::size_t index) const {
    return index == 0 ? written_ : rewritten_[index - 1];
  }

 private:
  Variant written_;
  std::vector<Variant> rewritten_;
  std::vector<std::uint32_t> variant_of_;  // By slot; empty if no cluster's pods are rewritten.
};

}  // namespace placement
