// Preemption across clusters. A cluster's cap rises one replica at a time, where the next replica
// does the least harm. New nodes harm nobody, so what a cluster's node groups can add is its first
// step, and victims are found only for the replicas beyond that.

#include "src/core/engine/remedies/preemption.hpp"

#include <algorithm>
#include <optional>
#include <vector>
#include "src/core/engine/remedies/remedy.hpp"

namespace placement {

namespace {

// One cluster that could take more, and the trial that finds out how.
struct Prospect {
  Candidate* cluster;
  Trial* trial;
  std::int32_t ceiling;  // What quotas and the request itself allow.
  bool may_grow;
  std::int32_t present = 0;  // What it takes as it is,
  std::int32_t grown = 0;    // and with new nodes.
  std::optional<Harm> next;  // Of one more unit, beyond `grown` and its cap.
};

// Places as many of `units` as fit without victims, on new nodes too, and returns how many.
std::int32_t GrowFully(const Evaluation& eval, Trial& trial, std::int32_t units) {
  const bool creates = eval.pipeline.expanders->options().create_groups;
  trial.Restart();
  const std::int32_t fitted = trial.Grow(units, creates);
  if (fitted == units || eval.is_set) return fitted;
  trial.Restart();  // So that it keeps no node that was meant for the units that did not fit.
  return trial.Grow(fitted, creates);
}

class PreemptionRemedy final : public Remedy {
 public:
  explicit PreemptionRemedy(Attempt& attempt) : attempt_(attempt), eval_(attempt.eval) {
    for (Candidate& each : attempt.candidates) {
      const std::int32_t ceiling = attempt.WantedIn(each);
      if (!attempt.HasNodes(each.slot) || ceiling == 0) continue;
      all_.push_back(
          {&each, &attempt.StartTrial(each.slot), ceiling, attempt.HasGroups(each.slot)});
      rows_ += eval_.data.clusters[each.slot].node_count();
    }
  }

  void Reset() override {
    eval_.splitter.ForEach(all_.size(), rows_, [&](std::size_t i) {
      Prospect& each = all_[i];
      each.trial->Restart();
      each.cluster->cap = each.grown = each.present = each.trial->Fit(each.ceiling);
      if (each.may_grow && each.present < each.ceiling)
        each.grown = GrowFully(eval_, *each.trial, each.ceiling);
      LookAhead(each, each.grown);
    });
  }

  bool Raise(std::int16_t /*tier*/, std::vector<Step>& steps) override {
    const auto harm = [](const Prospect& each) {
      return each.cluster->cap < each.grown ? Harm() : each.next;
    };
    Prospect* gentlest = nullptr;
    for (Prospect& each : all_) {
      if (!harm(each)) continue;
      if (gentlest == nullptr || harm(each) < harm(*gentlest) ||
          (harm(each) == harm(*gentlest) && RanksBefore(*each.cluster, *gentlest->cluster)))
        gentlest = &each;
    }
    if (gentlest == nullptr) return false;
    std::int32_t& cap = gentlest->cluster->cap;
    steps.push_back({gentlest->cluster, std::max(gentlest->grown - cap, 1)});
    cap += steps.back().added;
    if (cap > gentlest->grown) LookAhead(*gentlest, cap);
    return true;
  }

  // A cluster that needs only some of the new nodes is planned again.
  bool Plan() override {
    bool all_fit = true;
    for (Prospect& each : all_) {
      const std::int32_t cap = each.cluster->cap;
      if (!each.may_grow || cap >= each.grown) continue;
      each.trial->Restart();
      if (cap > each.present && GrowFully(eval_, *each.trial, cap) < cap)
        all_fit = each.may_grow = false;
    }
    return all_fit;
  }

  [[nodiscard]] bool precedes_overflow() const override { return false; }

 private:
  void LookAhead(Prospect& prospect, std::int32_t placed) const {
    const bool has_more =
        placed < prospect.ceiling && attempt_.HasRealNodes(prospect.cluster->slot);
    prospect.next = has_more ? prospect.trial->Force(placed + 1) : std::nullopt;
  }

  Attempt& attempt_;
  const Evaluation& eval_;
  std::vector<Prospect> all_;
  std::size_t rows_ = 0;
};

}  // namespace

bool RaiseCapsByPreemption(Attempt& attempt) {
  PreemptionRemedy remedy(attempt);
  return SearchForRoom(attempt, remedy);
}

PreemptionExplanation ExplainPreemption(const Attempt& attempt, const Candidate& cluster) {
  const std::int32_t ceiling = attempt.WantedIn(cluster);
  if (ceiling == 0) return {};
  Trial trial = attempt.NewTrial(cluster.slot);
  PreemptionExplanation out{attempt.HasGroups(cluster.slot)
                                ? GrowFully(attempt.eval, trial, ceiling)
                                : trial.Fit(ceiling)};
  while (out.available < ceiling) {
    const std::optional<Harm> harm = trial.Force(out.available + 1);
    if (!harm) break;
    ++out.available;
    out.victims += static_cast<std::int64_t>(harm->victims);
  }
  return out;
}

}  // namespace placement
