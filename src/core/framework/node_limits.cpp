// Why a cluster's nodes take no further replica.
//
// What runs out on the nodes that could hold the pod says most, so that is the cause if there are
// any. If there are none, the cause is a filter that alone keeps the pod off a node with room, as
// a taint does on the only nodes with GPUs. Failing that too, it is what most nodes lack.

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "placement/detail/tally.hpp"
#include "src/core/framework/node_filters.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace {

// "asks 1100m; the roomiest node has 1000m left", with both amounts in one unit.
std::string CompareAmounts(std::string_view resource, std::int64_t asked, std::int64_t left) {
  constexpr std::int64_t kMebibyte = 1 << 20;
  if (resource != kCpu && left > kMebibyte && asked - left > kMebibyte) left -= left % kMebibyte;
  const bool in_millis = resource == kCpu && (asked % 1000 != 0 || left % 1000 != 0);
  const auto spell = [&](std::int64_t amount) {
    return in_millis ? fmt::format("{}m", amount)
                     : Quantity::Of(resource, amount).ToString(resource);
  };
  return fmt::format("asks {}; the roomiest node has {} left", spell(asked),
                     left == 0 ? "none" : spell(left));
}

}  // namespace

class NodeFilters::Survey {
 public:
  explicit Survey(const NodeFilters& filters)
      : filters_(filters),
        cycle_(filters.cycle_),
        refusals_(filters.active_.size()),
        most_left_(cycle_.replica.demands.size(), -1) {
    for (std::size_t index = 0; index < cycle_.cluster.block_count(); ++index) AddBlock(index);
  }

  [[nodiscard]] Limit Result() const {
    const std::vector<Tally::Entry> causes = all_.Sorted();
    if (causes.empty()) return {};
    const auto nearest = std::ranges::max_element(refusals_, {}, &Refusal::with_room);
    const bool has_near_miss = nearest->with_room > 0;
    Limit limit{causes.front().first};
    if (const auto leading = exhausted_.Sorted(); !leading.empty()) {
      limit.cause = leading.front().first;
    } else if (has_near_miss) {
      limit.cause = NameOf(*nearest);
    } else if (const auto lacking = too_small_.Sorted(); !lacking.empty()) {
      // If as many nodes lack a GPU as are short of cpu, the GPU is the greater obstacle.
      const auto extended = std::ranges::find_if(lacking, [&](const Tally::Entry& each) {
        return each.second == lacking.front().second && each.first.find('/') != std::string::npos;
      });
      limit.cause = (extended != lacking.end() ? extended : lacking.begin())->first;
    }

    std::vector<std::string> details = {DescribeCause(limit.cause)};
    if (has_near_miss && NameOf(*nearest) != limit.cause &&
        !nearest->reason.ends_with(limit.cause)) {
      details.push_back(fmt::format("{} with room {} ruled out: {}",
                                    Counted(nearest->with_room, "node"),
                                    nearest->with_room == 1 ? "is" : "are", Describe(*nearest)));
    } else if (causes.size() > 1) {
      details.push_back("nodes: " + all_.Describe(4));
    }
    std::erase(details, "");
    limit.detail = fmt::format("{}", fmt::join(details, "; "));
    return limit;
  }

 private:
  // The nodes that one filter refuses, other than for a lack of resources.
  struct Refusal {
    std::vector<RowMask> all, alone;  // By block. `alone` are those that pass every other filter.
    std::int64_t with_room = 0;       // The number in `alone`.
    std::string reason;
  };

  void AddBlock(std::size_t index) {
    const NodeBlock nodes = cycle_.cluster.block(index);
    // A node that what-if has taken away has no pod slots, and explains nothing.
    const RowMask rows = nodes.present() &
                         (~nodes.unschedulable() | nodes.resource(cycle_.interner.pods()).provided);
    RowMask large = rows;
    for (const auto& [resource, amount] : cycle_.replica.demands) {
      if (!IsServedByClaim(resource))
        large = AtLeast(nodes.resource(resource).allocatable, amount, large);
    }
    log_.clear();
    Copies copies(rows, &log_);
    boost::container::small_vector<RowMask, 12> refused(refusals_.size());
    for (std::size_t i = 0; i < refusals_.size(); ++i) {
      const Active& filter = filters_.active_[i];
      if (filter.verdict == NodeFilter::Verdict::kSkip) continue;
      const bool rations = !copies.rows().empty() &&
                           filter.stage->Call(&NodeFilter::CountCopies, cycle_, nodes, copies);
      refused[i] = Refuse(i, nodes, rows);
      if (rations) continue;
      const RowMask first = copies.rows() & refused[i];
      all_.Add(filter.stage->name, first.count());
      if (filter.coupled()) exhausted_.Add(filter.stage->name, (first & large).count());
      copies.Keep(~first);
    }
    for (const Rejection& limit : log_) {
      const std::string& cause = limit.subject.empty() ? limit.message : limit.subject;
      all_.Add(cause, (limit.rows & copies.rows()).count());
      exhausted_.Add(cause, (limit.rows & copies.rows() & large).count());
    }
    NoteRefusals(index, {refused.data(), refused.size()});
    if (!copies.rows().empty()) NoteAmounts(nodes, copies);
  }

  RowMask Refuse(std::size_t filter, const NodeBlock& nodes, const RowMask& rows) {
    const Active& active = filters_.active_[filter];
    const RowMask refused = rows & ~filters_.Apply(active, nodes, rows);
    if (refused.empty() || !refusals_[filter].reason.empty()) return refused;
    std::vector<Rejection> log;
    std::ignore = filters_.Apply(active, nodes, refused, &log);
    const auto commonest =
        std::ranges::max_element(log, {}, [](const Rejection& each) { return each.rows.count(); });
    if (commonest != log.end()) refusals_[filter].reason = commonest->message;
    return refused;
  }

  void NoteRefusals(std::size_t index, std::span<const RowMask> refused) {
    RowMask once;
    RowMask twice;
    for (const RowMask& each : refused) {
      twice |= once & each;
      once |= each;
    }
    for (std::size_t i = 0; i < refused.size(); ++i) {
      if (refused[i].empty() || IsAboutRoom(refusals_[i])) continue;
      Refusal& own = refusals_[i];
      own.all.resize(cycle_.cluster.block_count());
      own.alone.resize(cycle_.cluster.block_count());
      own.all[index] = refused[i];
      own.alone[index] = refused[i] & ~twice;
      own.with_room += static_cast<std::int64_t>(own.alone[index].count());
    }
  }

  // What the nodes that the pod may use have left once they hold all the replicas that they can.
  void NoteAmounts(const NodeBlock& nodes, Copies& copies) {
    const RowValues& counts = copies.counts();
    for (std::size_t i = 0; i < most_left_.size(); ++i) {
      const auto [resource, amount] = cycle_.replica.demands[i];
      if (IsServedByClaim(resource)) continue;
      const ResourceColumns& own = nodes.resource(resource);
      too_small_.Add(resource.text(),
                     (copies.rows() & ~AtLeast(own.allocatable, amount, copies.rows())).count());
      copies.rows().ForEach([&, i, amount = amount](std::size_t row) {
        const std::int64_t free = std::max<std::int64_t>(own.free[row], 0);
        // The first test spares most rows a division.
        if (free <= most_left_[i] || (free >= amount && free / amount > counts[row])) return;
        most_left_[i] = std::max(most_left_[i], free < amount ? free : free % amount);
      });
    }
  }

  [[nodiscard]] bool IsServedByClaim(SymbolId resource) const {
    return std::ranges::any_of(
        cycle_.replica.pod->spec.claims.extended, [&](const ExtendedClaim& each) {
          return each.resource == resource.text() && !each.device_class.empty();
        });
  }

  [[nodiscard]] static bool IsAboutRoom(const Refusal& refusal) {
    return refusal.reason.starts_with("Insufficient ") || refusal.reason.starts_with("Too many ");
  }

  [[nodiscard]] const Stage<NodeFilter>& StageOf(const Refusal& refusal) const {
    return *filters_.active_[static_cast<std::size_t>(&refusal - refusals_.data())].stage;
  }
  [[nodiscard]] const std::string& NameOf(const Refusal& refusal) const {
    return StageOf(refusal).name;
  }

  [[nodiscard]] std::string Describe(const Refusal& refusal) const {
    const std::span<const RowMask> rows = refusal.with_room > 0 ? refusal.alone : refusal.all;
    if (rows.empty()) return {};
    const std::string text = StageOf(refusal).Call(&NodeFilter::DescribeRefusal, cycle_, rows);
    return text.empty() ? refusal.reason : text;
  }

  [[nodiscard]] std::string DescribeCause(const std::string& cause) const {
    for (std::size_t i = 0; i < most_left_.size(); ++i) {
      const auto [resource, amount] = cycle_.replica.demands[i];
      if (resource.text() == cause && cause != kPods && most_left_[i] >= 0)
        return CompareAmounts(cause, amount, most_left_[i]);
    }
    for (const Refusal& each : refusals_) {
      if (NameOf(each) == cause) return Describe(each);
    }
    return {};
  }

  const NodeFilters& filters_;
  const NodeCycle& cycle_;
  Tally all_;        // Every node, by what first refuses it or runs out on it.
  Tally exhausted_;  // The same for the nodes that could hold the pod if they were empty.
  Tally too_small_;  // The other nodes that the pod may use, by each resource that they lack.
  std::vector<Refusal> refusals_;        // By filter.
  std::vector<std::int64_t> most_left_;  // By demand. It is -1 if that runs out on no node.
  std::vector<Rejection> log_;
};

Limit NodeFilters::WhatLimits() const { return Survey(*this).Result(); }

}  // namespace placement
