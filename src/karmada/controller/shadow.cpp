#include "src/karmada/controller/shadow.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/formats/kinds/encode/writer.hpp"

namespace placement::controller {
namespace {

// Makes what `kept` says of the clusters that `pick` selects what `source` says of them.
template <typename T, typename Name>
void CopyFor(const auto& pick, const std::vector<T>& source, std::vector<T>& kept, Name name) {
  const auto is_picked = [&](const T& each) { return pick(std::invoke(name, each)); };
  std::erase_if(kept, is_picked);
  std::ranges::copy_if(source, std::back_inserter(kept), is_picked);
}

void WriteTotals(std::string_view key, Totals totals, io::Writer& out) {
  std::ranges::sort(totals, {}, &ClusterReplicas::name);
  out.Key(key).Array([&] {
    for (const ClusterReplicas& each : totals) {
      out.Object([&] {
        out.Optional("name", each.name);
        out.Key("replicas").Write(each.replicas);
      });
    }
  });
}

template <typename Rest>
std::string Difference(const BindingState& state, const std::vector<std::string>& reasons,
                       const Rest& rest) {
  io::Writer out;
  out.Object([&] {
    out.Optional("kind", state.ref.kind);
    out.Optional("namespace", state.ref.namespace_name);
    out.Optional("name", state.ref.name);
    out.Optional("generation", state.generation);
    out.Optional("scheduler", state.scheduler_name);
    rest(out);
    out.List("reasons", reasons);
  });
  return std::move(out).Finish();
}

}  // namespace

void Shadow::Observe(ObservedBinding observed, Time now) {
  const std::string key = FullName(observed.binding);
  if (const auto old = entries_.find(key);
      old != entries_.end() &&
      (!observed.state || observed.state->uid != old->second.seen.state->uid))
    entries_.erase(old);
  if (!observed.state) return;

  Entry& entry = entries_[key];
  const BindingState& state = *observed.state;
  const Request* const request = observed.request.get();
  Question standing;
  if (request != nullptr) {
    standing = {request->previous, request->applied_on, state.group, request->fresh};
    const Request* const was = entry.seen.request.get();
    if (was == nullptr || !SameTotals(was->previous, request->previous)) entry.placed_at = now;
    const bool is_old = was == nullptr && (!begun_ || entry.seen.state != nullptr);
    // Totals that do not add up are no answer, but the work of a descheduler or an eviction.
    if (is_old || (ReplicasDiffer(*request) && !request->previous.empty())) entry.open = standing;
    // Karmada's eviction is no answer either, even where the totals that it leaves add up.
    std::erase_if(entry.open.previous, [&](const ClusterReplicas& each) {
      return std::ranges::count(request->evicting_from, each.name) > 0;
    });
    if (is_old) {
      entry.summed_up_on = request->applied_on;
      entry.summed_up = request->statuses;
    }
    entry.open.fresh = entry.open.fresh || request->fresh;
    entry.open.placed_as = PlacedAs(entry.open.placed_as, was, request);
  }
  const bool answered = state.succeeded()
                            ? state.observed_generation == state.generation && !standing.fresh &&
                                  (entry.answered_generation != state.generation ||
                                   !entry.answered || !entry.answered->holds)
                            : state.scheduled && state.scheduled != entry.answered;
  if (answered) {
    if (state.schedulable && (name_.empty() || state.scheduler_name == name_))
      answers_.push_back({entry.open, observed});
    entry.answered_generation = state.generation;
    entry.answered = state.scheduled;
    entry.open = std::move(standing);
  }
  entry.seen = std::move(observed);
}

void Shadow::Remember(const Snapshot& fleet, Time now) {
  using namespace std::chrono_literals;
  if (!history_.empty() && now < history_.front().first + 100ms) return;
  std::set<std::string> renewed;
  for (const ClusterInfo& each : fleet.Clusters()) {
    const Cluster& cluster = each.object();
    const auto was =
        history_.empty() ? std::nullopt : history_.front().second.FindCluster(cluster.name);
    if (!was || !was->object().summary || !cluster.summary) continue;
    const ResourceSummary& old = *was->object().summary;
    if (old.allocated != cluster.summary->allocated ||
        old.allocating != cluster.summary->allocating)
      renewed.insert(cluster.name);
  }
  history_.emplace_front(now, fleet);
  while (history_.size() > 2 && history_.back().first + 10s < now) history_.pop_back();
  if (renewed.empty()) return;
  const auto is_renewed = [&](const std::string& cluster) { return renewed.contains(cluster); };
  for (auto& [key, entry] : entries_) {
    if (!entry.seen.request) continue;
    CopyFor(is_renewed, entry.seen.request->applied_on, entry.summed_up_on, std::identity());
    CopyFor(is_renewed, entry.seen.request->statuses, entry.summed_up, &MemberStatus::cluster);
  }
}

Request Shadow::AsSummedUp(const ObservedBinding& seen) const {
  Request request = *seen.request;
  if (const auto entry = entries_.find(FullName(seen.binding)); entry != entries_.end()) {
    request.applied_on = entry->second.summed_up_on;
    request.statuses = entry->second.summed_up;
  }
  return request;
}

bool Shadow::Shows(const Snapshot& fleet, const Answer& answer) const {
  if (!answer.seen.request) return false;
  const Question& before = answer.question;
  const auto added_to = [&](const ClusterReplicas& each) {
    return each.replicas - ReplicasOn(before.previous, each.name);
  };
  if (std::ranges::none_of(answer.seen.request->previous,
                           [&](const auto& each) { return added_to(each) > 0; }))
    return false;
  Request after = AsSummedUp(answer.seen);
  std::erase_if(after.applied_on, [&](const std::string& cluster) {
    return std::ranges::count(before.applied_on, cluster) > 0;
  });
  Fork fork(fleet);
  const Result<Totals> missing = engine_.HoldMissing(fork, after);
  return missing.ok() && std::ranges::any_of(after.previous, [&](const ClusterReplicas& each) {
           return fleet.FindCluster(each.name) && ReplicasOn(*missing, each.name) < added_to(each);
         });
}

std::vector<std::string> Shadow::Compare(const Snapshot& fleet, Time now) {
  const auto is_unaware = [&](const Snapshot& then) {
    return std::ranges::none_of(answers_, [&](const Answer& each) { return Shows(then, each); });
  };
  std::vector<std::string> lines;
  if (!answers_.empty()) {
    const auto earlier =
        is_unaware(fleet)
            ? history_.end()
            : std::ranges::find_if(history_, is_unaware, &std::pair<Time, Snapshot>::second);
    lines = JudgeAll(earlier != history_.end() ? earlier->second : fleet, now);
  }
  Remember(fleet, now);
  return lines;
}

std::vector<std::string> Shadow::JudgeAll(const Snapshot& fleet, Time now) {
  Fork fork(fleet);
  // A plugin that fails here fails the decision too, which reports it.
  const auto hold = [&](const Request& binding) {
    std::ignore = engine_.HoldMissing(fork, binding);
  };
  std::set<std::string> asked;
  for (const Answer& answer : answers_) {
    if (!asked.insert(FullName(answer.seen.binding)).second || !answer.seen.request) continue;
    Request before = AsSummedUp(answer.seen);
    before.previous = answer.question.previous;
    hold(before);
  }
  for (const auto& [key, entry] : entries_) {
    const Request* const binding = entry.seen.request.get();
    if (binding != nullptr && !asked.contains(key) &&
        (!IsAppliedEverywhere(*binding) || now < entry.placed_at + hold_for_))
      hold(AsSummedUp(entry.seen));
  }

  std::vector<std::string> lines;
  for (const Answer& answer : std::exchange(answers_, {})) {
    ++compared_;
    if (std::string line = Judge(answer, fork); !line.empty()) lines.push_back(std::move(line));
    if (answer.seen.request) hold(AsSummedUp(answer.seen));
  }
  return lines;
}

std::string Shadow::Judge(const Answer& answer, Fork& fork) const {
  const BindingState& state = *answer.seen.state;
  if (!answer.seen.request)
    return Difference(state, {"this engine cannot read the binding: " + answer.seen.error},
                      [](io::Writer&) {});

  const Request& theirs = *answer.seen.request;
  Request request = theirs;
  request.previous = answer.question.previous;
  request.applied_on = answer.question.applied_on;
  request.observed_affinity = answer.question.group;
  request.fresh = answer.question.fresh;
  request.placed_as = answer.question.placed_as;

  // To ask again for replicas that have begun to arrive would count them twice.
  if (Shows(fork.GetSnapshot(), answer)) request = theirs;
  request.rolling_update.reset();  // No scheduler can keep a template from spreading.
  request.pod_group.reset();       // Each binding is compared by itself.
  Request held = AsSummedUp(answer.seen);
  held.previous = request.previous;
  std::ignore = engine_.HoldMissing(fork, held);

  const Snapshot fleet = fork.GetSnapshot();
  const Decision ours = engine_.Decide(fleet, request, {.timeout_each = timeout_});
  const Totals totals = TotalsAfter(ours, request);
  if (SameTotals(totals, theirs.previous) && ours.scheduled() == state.succeeded()) return "";

  std::vector<std::string> reasons;
  if (state.succeeded()) {
    reasons = engine_.Judge(fleet, request, theirs.previous, state.group);
  } else if (ours.scheduled()) {
    reasons.push_back(
        "Karmada gives up, although this engine finds a placement that keeps every rule and "
        "fits: " +
        state.scheduled->message);
  } else if (SameTotals(theirs.previous, request.previous)) {
    reasons.emplace_back(
        "Karmada leaves the placement as it was, where this engine would place some of the "
        "replicas");
  } else if (!theirs.previous.empty()) {
    reasons.emplace_back("both give up, but leave different placements");
  } else {
    reasons.emplace_back("Karmada has erased the previous placement, which this engine would keep");
  }
  if (ours.failure) reasons.push_back("this engine finds no placement: " + ours.failure->message);
  if (reasons.empty()) reasons.emplace_back("both keep the rules, but weigh clusters differently");
  return Difference(state, reasons, [&](io::Writer& out) {
    WriteTotals("before", request.previous, out);
    WriteTotals("theirs", theirs.previous, out);
    WriteTotals("ours", totals, out);
    out.Optional("warnings", ours.warnings);
  });
}

}  // namespace placement::controller
