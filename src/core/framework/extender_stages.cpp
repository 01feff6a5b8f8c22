#include "src/core/framework/extender_stages.hpp"

#include <fmt/format.h>

#include <future>
#include <mutex>

#include "cache/fleet_data.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {
namespace {

constexpr std::int64_t kMaxExtenderScore = 10;

Node Describe(const detail::ClusterData& cluster, Slot slot) {
  const detail::NodeRecord& record = *cluster.row(slot).node;
  Node node{.cluster = cluster.name.text(),
            .name = record.name.text(),
            .unschedulable = record.unschedulable};
  for (const auto& [key, value] : record.labels.all())
    node.labels.emplace(key.text(), value.text());
  for (const auto& [key, value, effect] : record.taints)
    node.taints.push_back({key.text(), value.text(), effect});
  for (const auto& [name, bytes] : record.images) node.images.push_back({name.text(), bytes});
  for (const auto& [resource, amount] : record.allocatable) {
    node.allocatable.emplace(resource.text(), resource.text() == kCpu
                                                  ? Quantity::FromMillis(amount)
                                                  : Quantity::FromUnits(amount));
  }
  return node;
}

// An extender cannot know an upcoming node, so it is not asked.
RowMask RealNodes(const NodeCycle& cycle, std::size_t block) {
  return cycle.feasible[block] & ~cycle.cluster.block(block).upcoming();
}

// What each extender has said about each cluster during one request.
struct Answers {
  struct Filtered {
    std::vector<RowMask> asked, refused;
    std::map<Slot, std::string> reasons;
    std::vector<std::string> warnings;
  };

  const PodCycle* pod = nullptr;
  std::vector<const Extender*> scorers;
  // Clusters are worked on in parallel, but each by one thread at a time.
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
  mutable std::map<std::pair<const Extender*, std::string>, Filtered> filtered;

  static Answers& Of(PodCycle& cycle) {
    if (cycle.state.Find<Answers>() == nullptr) cycle.state.Put(Answers{&cycle});
    return cycle.state.Change<Answers>();
  }
  Filtered& For(const Extender& extender, const ClusterView& cluster) const {
    const std::scoped_lock lock(*mutex);
    return filtered[{&extender, cluster.name()}];
  }
};

class ExtenderFilter final : public NodeFilter {
 public:
  explicit ExtenderFilter(std::shared_ptr<const Extender> extender)
      : extender_(std::move(extender)) {}

  Verdict PreFilter(PodCycle& cycle) const override {
    if (!extender_->IsInterestedIn(cycle.replica.pod->spec)) return Verdict::kSkip;
    Answers::Of(cycle);
    return Verdict::kRun;
  }

  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    const auto& answers = cycle.state.Get<Answers>();
    Answers::Filtered& known = answers.For(*extender_, cycle.cluster);
    known.asked.resize(std::max(known.asked.size(), cycle.feasible.size()));
    known.refused.resize(known.asked.size());
    NodesByName nodes;
    for (std::size_t block = 0; block < cycle.feasible.size(); ++block) {
      (RealNodes(cycle, block) & ~known.asked[block]).ForEach([&](std::size_t row) {
        nodes.emplace(cycle.cluster.block(block).name(row), SlotAt(block, row));
      });
      known.asked[block] |= RealNodes(cycle, block);
    }
    if (!nodes.empty()) {
      Consult(*extender_, answers.pod->deadline, false, known.warnings,
              [&] { return Ask(MakeQuestion(*answers.pod, cycle.cluster, nodes), nodes, known); });
    }
    cycle.warnings.insert(cycle.warnings.end(), known.warnings.begin(), known.warnings.end());
    return Verdict::kRun;
  }

  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const Answers::Filtered& known = cycle.state.Get<Answers>().For(*extender_, cycle.cluster);
    (known.refused[nodes.index()] & selection.live()).ForEach([&](std::size_t row) {
      selection.Drop(RowMask::Of(row),
                     {.text = known.reasons.at(SlotAt(nodes.index(), row)), .resolvable = false});
    });
  }

 private:
  Status Ask(const Extender::Question& question, const NodesByName& nodes,
             Answers::Filtered& known) const {
    const Result<Extender::FilterAnswer> answer = extender_->Filter(question);
    if (!answer.ok()) return answer.status();
    NodesByName refused = nodes;
    for (const std::string& name : answer->passed) {
      if (!nodes.contains(name)) return UnknownNode(name);
      refused.erase(name);
    }
    for (const auto& [name, slot] : refused) {
      const auto reason = answer->reasons.find(name);
      known.reasons[slot] =
          reason != answer->reasons.end() ? reason->second : "the extender left the node out";
      known.refused[BlockOf(slot)].Set(RowOf(slot));
    }
    return {};
  }

  std::shared_ptr<const Extender> extender_;
};

class ExtenderScorer final : public NodeScorer {
 public:
  explicit ExtenderScorer(std::shared_ptr<const Extender> extender)
      : extender_(std::move(extender)) {}

  bool PreScore(PodCycle& cycle) const override {
    if (!extender_->IsInterestedIn(cycle.replica.pod->spec)) return false;
    Answers::Of(cycle).scorers.push_back(extender_.get());
    return true;
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    if (cycle.state.Find<Scores>() == nullptr) cycle.state.Put(AskAll(cycle));
    return {.skip = !cycle.state.Get<Scores>().by_slot.contains(extender_.get())};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    const std::vector<std::int32_t>& given = cycle.state.Get<Scores>().by_slot.at(extender_.get());
    rows.ForEach([&](std::size_t row) { scores[row] = given[SlotAt(nodes.index(), row)]; });
  }

 private:
  struct Scores {
    std::map<const Extender*, std::vector<std::int32_t>> by_slot;
  };

  // The first extender's stage asks them all, at once.
  static Scores AskAll(NodeCycle& cycle) {
    NodesByName nodes;
    for (std::size_t block = 0; block < cycle.feasible.size(); ++block) {
      RealNodes(cycle, block).ForEach([&](std::size_t row) {
        nodes.emplace(cycle.cluster.block(block).name(row), SlotAt(block, row));
      });
    }
    Scores scores;
    if (nodes.size() < 2) return scores;
    const auto& answers = cycle.state.Get<Answers>();
    const Extender::Question question = MakeQuestion(*answers.pod, cycle.cluster, nodes);
    std::vector<std::future<Result<std::vector<Extender::NodeScore>>>> calls;
    calls.reserve(answers.scorers.size());
    for (const Extender* extender : answers.scorers) {
      calls.push_back(std::async(calls.empty() ? std::launch::deferred : std::launch::async,
                                 [&question, extender] { return extender->Prioritize(question); }));
    }
    for (std::size_t i = 0; i < calls.size(); ++i) {
      std::vector<std::int32_t> by_slot(cycle.feasible.size() * kBlockRows);
      if (Consult(*answers.scorers[i], question.deadline, true, cycle.warnings,
                  [&] { return Read(calls[i].get(), nodes, by_slot); })) {
        scores.by_slot.emplace(answers.scorers[i], std::move(by_slot));
      }
    }
    return scores;
  }

  static Status Read(const Result<std::vector<Extender::NodeScore>>& answer,
                     const NodesByName& nodes, std::vector<std::int32_t>& by_slot) {
    if (!answer.ok()) return answer.status();
    std::map<std::string_view, int> seen;
    for (const auto& [name, score] : *answer) {
      if (score < 0 || score > kMaxExtenderScore) {
        return Status::Invalid(
            "", fmt::format("it gave {:?} the score {}, outside 0 to 10", name, score));
      }
      if (seen[name]++ > 0) return Status::Invalid("", fmt::format("it scored {:?} twice", name));
      if (const auto node = nodes.find(name); node != nodes.end()) {
        by_slot[node->second] = static_cast<std::int32_t>(score * (kMaxScore / kMaxExtenderScore));
      }
    }
    return {};
  }

  std::shared_ptr<const Extender> extender_;
};

}  // namespace

std::shared_ptr<const NodeFilter> MakeExtenderFilter(std::shared_ptr<const Extender> extender) {
  return std::make_shared<const ExtenderFilter>(std::move(extender));
}

std::shared_ptr<const NodeScorer> MakeExtenderScorer(std::shared_ptr<const Extender> extender) {
  return std::make_shared<const ExtenderScorer>(std::move(extender));
}

Extender::Question MakeQuestion(const PodCycle& pod, const ClusterView& cluster,
                                const NodesByName& nodes) {
  Extender::Question question{.request = pod.request,
                              .pod = *pod.replica.pod,
                              .cluster = cluster.name(),
                              .deadline = pod.deadline};
  std::vector<Slot> slots;
  for (const auto& [name, slot] : nodes) {
    question.nodes.push_back(name);
    slots.push_back(slot);
  }
  question.describe = [&data = detail::Access::Data(cluster), slots = std::move(slots)](
                          std::size_t i) { return Describe(data, slots.at(i)); };
  return question;
}

bool Consult(const Extender& extender, const Deadline& deadline, bool harmless,
             std::vector<std::string>& warnings, const std::function<Status()>& ask) {
  deadline.Check();
  Status status;
  try {
    status = ask();
  } catch (const std::exception& error) {
    status = Status::Of(Status::Code::kFailed, error.what());
  }
  // A call that was cut short is no fault of the extender, and must not be passed over either.
  deadline.Check();
  if (status.ok()) return true;
  const Extender::Traits& traits = extender.traits();
  if (!harmless && !traits.ignorable) throw ExtenderError(traits.name, status.ToString());
  warnings.push_back(
      fmt::format("extender {} failed, and was passed over: {}", traits.name, status.ToString()));
  return false;
}

Status UnknownNode(const std::string& name) {
  return Status::Invalid(
      "", fmt::format("it answered with the node {:?}, which it was not asked about", name));
}

}  // namespace placement
