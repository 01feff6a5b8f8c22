#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/core/engine/attempt.hpp"
#include "src/core/engine/remedies/offers.hpp"
#include "src/core/engine/remedies/remedy.hpp"

namespace placement {

// The remedy of new nodes.
class Growth final : private Remedy {
 public:
  explicit Growth(Attempt& attempt);

  // Whether the answer that present room gave leaves out a cluster that could grow to take its
  // copy, or overflows past a tier that could grow.
  [[nodiscard]] bool CouldImprove() const;

  // Returns whether the repairer now has a better answer, whose shares the trials have planned.
  bool RaiseCaps();

  // After RaiseCaps has failed: adds to `failure` how far the groups go, and what stops them.
  void Explain(Failure& failure) const;

 private:
  struct Growable {
    Candidate* cluster = nullptr;
    std::int32_t present = 0;  // What it takes without growing.
    std::int32_t most = 0;     // What it takes with growing, as far as is known.
    bool planned = false;      // Its trial has new nodes.
    std::vector<Offer> offers;
    std::vector<std::int32_t> headrooms;  // By group, less the nodes that raising has filled.
  };

  void Reset() override;
  bool Raise(std::int16_t tier, std::vector<Step>& steps) override;
  bool Plan() override;
  [[nodiscard]] bool precedes_overflow() const override { return true; }

  [[nodiscard]] bool shares_out() const;
  bool GrowWholes();
  bool GrowShares();
  bool Plan(Growable& growable);
  void Restore(Growable& growable);

  Attempt& attempt_;
  const Evaluation& eval_;
  std::int32_t whole_;
  bool with_new_groups_ = false;
  std::vector<Growable> growables_;
  std::int64_t most_added_ = 0;  // By the groups, when even that was too little.
};

// What the cluster would take with new nodes, and what stops each of its groups.
// REQUIRES: it has node groups.
[[nodiscard]] GrowthExplanation ExplainGrowth(const Attempt& attempt, const Candidate& cluster);

}  // namespace placement
