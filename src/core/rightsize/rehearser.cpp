// The heaviest pods go first, while there is most room, and the small ones fill the gaps.
//
// Where both cpu and memory will be scarce, that is not enough. A node that has run out of one
// strands what it has left of the other. So before a pod is evicted, the scheduler is asked where
// it would go. If it would strand room there, a pod of a similar weight that would not goes first.
//
// kube-scheduler chooses at random among nodes with equal scores, and one other choice changes all
// that follow. An order that only just works would leave pods Pending, so it is replayed with
// others.

#include "src/core/rightsize/rehearser.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <random>
#include <tuple>

#include "cache/room/node_groups.hpp"
#include "cache/workloads/templates.hpp"
#include "src/core/engine/node_assigner.hpp"

namespace placement::rightsize {

class Rehearser::Drain {
 public:
  Drain(Rehearser& rehearser, const Layout& layout, Rehearsal& out, bool to_the_end)
      : rehearser_(rehearser),
        inventory_(rehearser.inventory_),
        layout_(layout),
        out_(out),
        to_the_end_(to_the_end) {}

  void InOrder(std::span<const Id> pods) {
    for (std::size_t i = 0; i < pods.size() && !IsOver(); ++i) Evict(pods[i]);
    Finish();
  }

  // Replays `moves` in their order. Each pod breaks ties between nodes by one of `ties`, picked by
  // `chance`. A pod that finds no node is stuck at once, and is not tried again later.
  //
  // If `ballast_every` is not 0, one pod in every `ballast_every` is followed by ballast: a dummy
  // pod with the same cpu and memory, which tests that the plan has room to spare. Pods of the same
  // size as the last one, which are the smallest, get no ballast, since they only fill gaps and
  // strand no room.
  void Again(std::span<const Relocation> moves, std::span<const NodeTies> ties,
             std::minstd_rand& chance, std::size_t ballast_every) {
    is_last_chance_ = true;
    const std::size_t phase = chance();
    for (std::size_t i = 0; i < moves.size() && !IsOver(); ++i) {
      ties_ = &ties[chance() % ties.size()];
      Evict(moves[i].pod);
      if (ballast_every > 0 && (i + phase) % ballast_every == 0 &&
          SizeOf(moves[i].pod) != SizeOf(moves.back().pod))
        AddBallast(moves[i].pod);
    }
    Finish();
  }

  void ByWeight() {
    std::vector<Id> pods;
    for (const Id node : out_.refit.removed)
      std::ranges::copy(layout_.nodes()[node].pods, std::back_inserter(pods));
    std::ranges::sort(pods, {}, [&](Id pod) { return std::pair(SizeOf(pod), pod); });
    constexpr std::size_t kTriesToAfford = 12;
    if (!AreBothScarce(pods) || !rehearser_.Affords(kTriesToAfford * pods.size()))
      return InOrder(pods);

    std::list<std::span<const Id>> runs;  // Of pods of one size.
    for (std::span rest = pods; !rest.empty(); rest = rest.subspan(runs.back().size())) {
      runs.emplace_back(rest.begin(), std::ranges::find_if(rest, [&](Id pod) {
                          return SizeOf(pod) != SizeOf(rest.front());
                        }));
    }
    while (!runs.empty() && !IsOver()) {
      const auto run = EvictOneOf(runs);
      *run = run->subspan(1);
      if (run->empty()) runs.erase(run);
    }
    Finish();
  }

 private:
  [[nodiscard]] const Shape& ShapeOf(Id pod) const { return *inventory_.pods[pod].shape; }
  [[nodiscard]] std::tuple<double, double, double> SizeOf(Id pod) const {
    const Shape& shape = ShapeOf(pod);
    return {-shape.weight, shape.amounts[kCores], shape.amounts[kBytes]};
  }
  [[nodiscard]] bool IsOver() const { return !to_the_end_ && !out_.stuck.empty(); }

  [[nodiscard]] double FreeOn(Slot node, std::size_t resource) const {
    const auto& columns =
        out_.cluster.block(BlockOf(node)).resources.Find(inventory_.resources[resource]);
    return static_cast<double>(columns.free[RowOf(node)]);
  }

  bool AreBothScarce(std::span<const Id> pods) {
    constexpr std::size_t kFewestPods = 4;
    if (pods.size() < kFewestPods || out_.refit.removed.size() + out_.added.size() < 2)
      return false;
    for (const std::size_t resource : {kCores, kBytes}) {
      double free = 0;
      for (Id node = 0; node < layout_.nodes().size(); ++node) {
        const Slot slot = layout_.nodes()[node].slot;
        if (!IsCordoned(slot)) free += FreeOn(slot, resource);
      }
      for (const Slot node : out_.added) free += FreeOn(node, resource);
      for (const Id pod : pods) wanted_[resource] += ShapeOf(pod).amounts[resource];
      if (wanted_[resource] <= 0 || wanted_[resource] < 0.7 * free) return false;
    }
    return true;
  }

  [[nodiscard]] bool IsCordoned(Slot node) const {
    return out_.cluster.block(BlockOf(node)).unschedulable.Test(RowOf(node));
  }

  // How much more room the node would strand with the pod, for the pod's size.
  [[nodiscard]] double WasteOf(Id pod, Slot node) const {
    const auto stranded = [](double cpu, double memory) {
      return std::max(cpu - 2 * memory, 0.0) + std::max(memory - 2 * cpu, 0.0);
    };
    const double cpu = FreeOn(node, kCores) / wanted_[kCores];
    const double memory = FreeOn(node, kBytes) / wanted_[kBytes];
    const double own_cpu = ShapeOf(pod).amounts[kCores] / wanted_[kCores];
    const double own_memory = ShapeOf(pod).amounts[kBytes] / wanted_[kBytes];
    if (own_cpu + own_memory == 0) return 0;
    return (stranded(cpu - own_cpu, memory - own_memory) - stranded(cpu, memory)) /
           (own_cpu + own_memory);
  }

  // Evicts the first pod of one of the first runs, and returns that run.
  std::list<std::span<const Id>>::iterator EvictOneOf(std::list<std::span<const Id>>& runs) {
    constexpr int kMostCompared = 12;
    const double lightest = ShapeOf(runs.front().front()).weight / 2;
    auto best = runs.begin();
    Slot best_node = 0;
    double least = 0;
    auto run = runs.begin();
    for (int count = 0; count < kMostCompared && run != runs.end(); ++count, ++run) {
      const Id pod = run->front();
      if (ShapeOf(pod).weight < lightest) break;
      const std::optional<Slot> node = Lift(pod);
      const double waste = node ? WasteOf(pod, *node) : 0;
      if (waste <= 0) {
        Land(pod, node);
        return run;
      }
      PutBack(pod);
      if (count == 0 || waste < least)
        std::tie(best, best_node, least) = std::tuple(run, *node, waste);
    }
    TakeOff(best->front());
    Land(best->front(), best_node);
    return best;
  }

  void TakeOff(Id pod) {
    const Cow<detail::Resident>& resident = layout_.ResidentOf(pod);
    // A pod that came back might not get the same devices.
    if (!resident->pod_class->claims.empty()) before_ = out_.cluster;
    out_.cluster.RemoveResident(layout_.nodes()[layout_.NodeOf(pod)].slot, resident,
                                inventory_.interner());
  }

  void PutBack(Id pod) {
    const Cow<detail::Resident>& resident = layout_.ResidentOf(pod);
    if (resident->pod_class->claims.empty()) {
      out_.cluster.AddResident(layout_.nodes()[layout_.NodeOf(pod)].slot, resident,
                               inventory_.interner());
    } else {
      out_.cluster = std::move(before_);
    }
  }

  // Takes the pod off its node, and returns the one that its replacement would get. A pod that
  // tolerates a cordon can land on a node that is to go, which is no place for it.
  std::optional<Slot> Lift(Id pod) {
    TakeOff(pod);
    return NodeFor(pod);
  }

  std::optional<Slot> NodeFor(Id pod) {
    rehearser_.Spend(1);
    // NOLINTNEXTLINE(*-optional-access): every shape has a plan.
    NodeAssigner assigner(*ShapeOf(pod).plan, out_.cluster,
                          WorkSplitter(nullptr, &inventory_.terms.options.deadline), {}, ties_);
    if (!assigner.PlaceUpTo(1) || IsCordoned(assigner.picks().front().node)) return std::nullopt;
    return assigner.picks().front().node;
  }

  void Land(Id pod, std::optional<Slot> node) {
    const Shape& shape = ShapeOf(pod);
    if (!node) {
      PutBack(pod);
      if (shape.follows_others && !is_last_chance_) return waiting_.push_back(pod);
      out_.stuck.push_back({pod});
      return placed_before_.push_back(placed_[shape.reach]);
    }
    // NOLINTNEXTLINE(*-optional-access)
    auto successor = SuccessorOf(layout_.ResidentOf(pod), shape.plan->cycle.replica);
    out_.cluster.AddResident(*node, successor, inventory_.interner());
    out_.moves.push_back({pod, *node, std::move(successor)});
    if (to_the_end_) placed_[shape.reach] += shape.weight;
  }

  // Puts a dummy pod with the cpu and memory of `like` on the node that `like` would get next, if
  // there is one. The dummy has no labels, ports or claims, so it affects other pods only by the
  // room that it takes.
  void AddBallast(Id like) {
    const std::optional<Slot> node = NodeFor(like);
    const detail::Resident& pod = *layout_.ResidentOf(like);
    if (node)
      out_.cluster.Occupy(*node, {rehearser_.nobody_, pod.cpu, pod.memory}, inventory_.interner());
  }

  void Evict(Id pod) { Land(pod, Lift(pod)); }

  // A pod that must be near others, or must keep a spread, may fit once those have moved.
  void Finish() {
    while (!waiting_.empty() && !IsOver()) {
      const std::size_t moved = out_.moves.size();
      for (const Id pod : std::exchange(waiting_, {})) Evict(pod);
      is_last_chance_ = out_.moves.size() == moved;
    }
    for (std::size_t i = 0; i < out_.stuck.size(); ++i) {
      const double placed = placed_[ShapeOf(out_.stuck[i].pod).reach];
      out_.stuck[i].had_room = placed_before_[i] < 0.85 * placed;
    }
  }

  Rehearser& rehearser_;
  const Inventory& inventory_;
  const Layout& layout_;
  Rehearsal& out_;
  bool to_the_end_;
  const NodeTies* ties_ = nullptr;
  std::array<double, kBytes + 1> wanted_{};  // By all the pods that move.
  detail::ClusterData before_;
  std::vector<Id> waiting_;
  bool is_last_chance_ = false;
  std::map<Id, double> placed_;        // The weight of the pods that have moved, by reach.
  std::vector<double> placed_before_;  // What that was when each stuck pod was tried.
};

Rehearser::Rehearser(const Inventory& inventory, std::int64_t budget)
    : inventory_(inventory),
      budget_(budget),
      unit_(1 + inventory.node_count / 750),
      nobody_(detail::MakeReplica({}, "", inventory.interner(), {}).pod_class) {}

Rehearsal Rehearser::Try(const Layout& layout, Refit refit, const Manner& manner) {
  inventory_.terms.options.deadline.Check();
  Rehearsal out{std::move(refit), layout.cluster()};
  std::int32_t headroom = 0;
  for (std::size_t i = 0; i < out.refit.added.size(); ++i, --headroom) {
    const std::size_t group = inventory_.machines[out.refit.added[i]].group.value_or(0);
    if (i == 0 || out.refit.added[i] != out.refit.added[i - 1])
      headroom = Headrooms(out.cluster, detail::Orderer::kPerson)[group];
    if (headroom == 0) return out;
    out.added.push_back(AddUpcoming(out.cluster, group, inventory_.interner()));
  }
  for (const Id node : out.refit.removed) Cordon(out.cluster, layout.nodes()[node].slot);
  Spend(1 + (out.refit.removed.size() + out.added.size()) / 4);
  const Rehearsal start = manner.provisional ? Rehearsal() : out;
  Drain drain(*this, layout, out, manner.to_the_end);
  manner.order.empty() ? drain.ByWeight() : drain.InOrder(manner.order);
  if (out.works() && !manner.provisional)
    out.stuck = Replay(layout, start, out.moves, manner.to_the_end);
  return out;
}

// A short plan is replayed many times, each time with other tie-breaks. A long plan can be replayed
// only a few times, and a search that tries many plans would find one that passes those by luck. So
// a long plan must also pass with ballast, the dummy pods of Drain::Again, which shows that it has
// room to spare.
std::vector<Rehearsal::Stuck> Rehearser::Replay(const Layout& layout, const Rehearsal& start,
                                                std::span<const Relocation> moves,
                                                bool to_the_end) {
  constexpr std::size_t kMovesInAll = 4000;
  constexpr std::size_t kSteadyMoves = 10'000;  // With so many, one replay is much like another.
  constexpr std::size_t kMostReplays = 32;
  constexpr std::size_t kBallastEvery = 70;
  constexpr std::uint32_t kOrders = 13;
  if (moves.size() < 2) return {};
  const std::size_t replays =
      moves.size() > kSteadyMoves
          ? 1
          : std::clamp<std::size_t>(kMovesInAll / moves.size(), 3, kMostReplays);
  std::vector<NodeTies> ties;
  ties.reserve(kOrders);
  for (std::uint32_t seed = 0; seed < kOrders; ++seed) ties.emplace_back(start.cluster, seed);
  std::minstd_rand
      chance;  // NOLINT(cert-msc*,*-random-generator-seed): a plan must be the same each time.
  for (std::size_t left = replays; left > 0; --left) {
    Rehearsal again = start;
    const bool has_ballast = replays < kMostReplays / 2 && (left > 1 || replays == 1);
    Drain(*this, layout, again, to_the_end)
        .Again(moves, ties, chance, has_ballast ? kBallastEvery : 0);
    if (!again.stuck.empty()) return std::move(again.stuck);
  }
  return {};
}

std::optional<Layout> Rehearser::Apply(const Layout& layout, Refit refit,
                                       std::span<const Id> order) {
  if (layout.FindBroken(refit) != nullptr) return std::nullopt;
  Rehearsal rehearsal = Try(layout, std::move(refit), {.order = order});
  if (!rehearsal.works()) return std::nullopt;
  std::optional<Layout> after = layout;
  after->Take(std::move(rehearsal));
  return after;
}

// Each pod is evicted at the point of its last move. If nodes were only removed meanwhile, it then
// nearly always gets the node that it got, since a node's score seldom depends on other nodes.
std::optional<Layout> Rehearser::Retrace(const Layout& origin, const Layout& wanted) {
  const std::span<const Id> moved = wanted.moved().subspan(origin.moved().size());
  std::vector<Id> order;
  std::vector<bool> seen(inventory_.pods.size());
  std::for_each(moved.rbegin(), moved.rend(), [&](Id pod) {
    if (!seen[pod]) order.push_back(pod);
    seen[pod] = true;
  });
  std::ranges::reverse(order);
  std::optional<Layout> retraced = Apply(origin, wanted.RefitFrom(origin), order);
  return retraced || order.empty() ? retraced : Apply(origin, wanted.RefitFrom(origin));
}

Limit Rehearser::Explain(const Layout& layout, const Rehearsal& rehearsal, Id pod) const {
  detail::ClusterData cluster = rehearsal.cluster;
  cluster.RemoveResident(layout.nodes()[layout.NodeOf(pod)].slot, layout.ResidentOf(pod),
                         inventory_.interner());
  // NOLINTNEXTLINE(*-optional-access)
  NodeAssigner assigner(*inventory_.pods[pod].shape->plan, cluster,
                        WorkSplitter(nullptr, &inventory_.terms.options.deadline));
  return assigner.PlaceUpTo(1) ? Limit() : assigner.WhatLimits();
}

}  // namespace placement::rightsize
