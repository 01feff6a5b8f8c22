#include "src/core/engine/arrangement/search.hpp"

#include <unordered_set>
#include <utility>

#include "src/core/engine/arrangement/board.hpp"

// A depth-first search that gives one pod after another a node. Three things keep it small. Only
// one of each kind of node is tried. A state that another order has led to is not entered again.
// And it turns back as soon as the nodes' resources cannot hold the pods that are left.

namespace placement::arrangement {
namespace {

// A step is a look at one kind of node, and placing a pod costs this many.
constexpr std::size_t kStepsOfPlacing = 8;

class DepthFirst {
 public:
  DepthFirst(const Survey& survey, std::span<const Seat> nodes, std::size_t to_beat, Budget& budget)
      : board_(survey, nodes),
        wanted_(static_cast<std::size_t>(survey.pod_count())),
        to_beat_(survey.problem().are_alike() ? to_beat : wanted_ - 1),
        budget_(budget) {}

  Seats Run() {
    std::vector<std::vector<Board::Move>> untried = {Moves()};
    while (!untried.empty() && board_.placed() < wanted_ && !budget_.spent()) {
      if (untried.back().empty()) {
        KeepIfBest();
        untried.pop_back();
        if (!untried.empty()) board_.Undo();
        continue;
      }
      const Board::Move move = untried.back().back();
      untried.back().pop_back();
      if (!board_.MayExceed(to_beat_) || !seen_.insert(move.state).second) continue;
      board_.Place(move);
      untried.push_back(Moves());
    }
    KeepIfBest();
    return std::move(best_);
  }

 private:
  std::vector<Board::Move> Moves() {
    if (board_.placed() == wanted_ || !budget_.Spend(kStepsOfPlacing) ||
        !board_.MayExceed(to_beat_))
      return {};
    return budget_.Spend(board_.kind_count()) ? board_.Moves() : std::vector<Board::Move>();
  }

  void KeepIfBest() {
    if (board_.placed() <= to_beat_) return;
    best_ = board_.seats();
    to_beat_ = best_.size();
  }

  Board board_;
  std::size_t wanted_;
  std::size_t to_beat_;
  Budget& budget_;
  std::unordered_set<std::uint64_t> seen_;
  Seats best_;
};

}  // namespace

Seats SearchAmong(const Survey& survey, std::span<const Seat> nodes, std::size_t to_beat,
                  Budget& budget) {
  if (survey.pod_count() == 0) return {};
  return DepthFirst(survey, nodes, to_beat, budget).Run();
}

Seats Search(const Survey& survey, std::size_t to_beat, Budget& budget) {
  const SymbolId key = survey.ConfiningKey();
  const bool are_alike = survey.problem().are_alike();
  Seats best;
  for (const Survey::Domain& domain : key ? survey.DomainsBy(key) : std::vector<Survey::Domain>()) {
    if (are_alike ? std::cmp_less_equal(domain.room, to_beat) : !domain.may_hold_all) continue;
    if (Seats found = SearchAmong(survey, domain.nodes, to_beat, budget); !found.empty()) {
      best = std::move(found);
      to_beat = best.size();
    }
    if (std::ssize(best) == survey.pod_count() || budget.spent()) return best;
  }
  // Pods of other shapes may not need the domain, and each site has domains of its own.
  if (key && are_alike && survey.problem().sites.size() == 1) return best;
  Seats anywhere = SearchAmong(survey, survey.Nodes(), to_beat, budget);
  return anywhere.empty() ? best : anywhere;
}

}  // namespace placement::arrangement
