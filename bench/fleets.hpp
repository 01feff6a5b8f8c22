#pragma once

#include <memory>
#include <string>
#include <vector>

#include "placement/cache.hpp"
#include "src/core/generator/generator.hpp"

// The grid of fleets that the benchmarks run on.
namespace placement::bench {

// The smoke test runs those named "small".
struct Scale {
  std::string name;
  generator::GeneratorOptions fleet;
};

// Each list has a small fleet, and then grows in steps of ten.
[[nodiscard]] std::vector<Scale> SummaryFleets();  // 100 to 10,000 clusters, without nodes.
[[nodiscard]] std::vector<Scale> NodeFleets();     // 10,000 to a million nodes, in many clusters.
[[nodiscard]] std::vector<Scale> LoneClusters();   // 1,000 to a million nodes, in one cluster.

// A generated fleet that several benchmarks use in turn. Each leaves its objects as they were.
class SharedFleet {
 public:
  explicit SharedFleet(const generator::GeneratorOptions& options) : options_(options) {}

  [[nodiscard]] const generator::GeneratorOptions& options() const { return options_; }
  // Loads it on first use.
  Cache& cache();
  // Drops what was loaded, and returns an empty cache that the caller must fill with the fleet.
  Cache& Reset();

 private:
  generator::GeneratorOptions options_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace placement::bench
