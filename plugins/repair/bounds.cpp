#include "repair/bounds.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace placement::repair {
namespace {

using Kind = Obstacle::Kind;

std::int64_t SumOfLargest(std::vector<std::int64_t>& values, std::size_t count) {
  const auto end = values.begin() + static_cast<std::ptrdiff_t>(std::min(count, values.size()));
  if (count <= 32) {
    std::partial_sort(values.begin(), end, values.end(), std::greater<>());
  } else {
    std::nth_element(values.begin(), end, values.end(), std::greater<>());
  }
  return std::accumulate(values.begin(), end, std::int64_t{0});
}

// The most that `slots` open items hold if `lacking` of them must each bring the rule a new group:
// the best of each of the best new groups, and then the best of the rest.
std::int64_t RoomWithNewGroups(const Problem& problem, const Problem::Rule& rule,
                               const Coverage& chosen, const Members& open, std::size_t lacking,
                               std::size_t slots) {
  std::vector<std::int64_t> leaders(rule.end_group - rule.first_group);
  std::vector<std::int64_t> rest;
  rest.reserve(open.size());
  for (const std::uint32_t item : open) {
    std::int64_t room = problem.items[item].most;
    for (const std::uint32_t group : problem.items[item].groups) {
      if (group < rule.first_group || group >= rule.end_group || chosen.covers(group)) continue;
      if (std::int64_t& leader = leaders[group - rule.first_group]; room > leader)
        std::swap(room, leader);
    }
    rest.push_back(room);
  }
  const std::int64_t led = SumOfLargest(leaders, lacking);
  rest.insert(rest.end(), leaders.begin() + static_cast<std::ptrdiff_t>(lacking), leaders.end());
  return led + SumOfLargest(rest, slots - lacking);
}

}  // namespace

std::optional<Obstacle> FindObstacle(const Problem& problem, const Coverage& chosen,
                                     const Members& open, std::size_t slots) {
  slots = std::min(slots, open.size());
  if (chosen.size() + slots < problem.least_clusters) {
    return Obstacle{Kind::kTooFewGroups, nullptr, static_cast<std::int64_t>(chosen.size() + slots)};
  }
  std::vector<std::int64_t> group_room(problem.caps.size());
  std::int64_t chosen_room = 0;
  std::vector<std::int64_t> rooms;
  rooms.reserve(open.size());
  const auto count = [&](const Problem::Item& item) {
    for (const std::uint32_t group : item.groups) group_room[group] += item.most;
    return item.most;
  };
  for (const std::uint32_t item : chosen.members()) chosen_room += count(problem.items[item]);
  for (const std::uint32_t item : open) rooms.push_back(count(problem.items[item]));

  std::optional<Obstacle> short_of_room;
  if (const std::int64_t room = chosen_room + SumOfLargest(rooms, slots); room < problem.total) {
    short_of_room = {Kind::kTooLittleRoom, nullptr, room};
  }
  for (std::size_t index = 0; index < problem.rules.size(); ++index) {
    const Problem::Rule& rule = problem.rules[index];
    std::int64_t room = 0;
    rooms.clear();
    for (std::uint32_t group = rule.first_group; group < rule.end_group; ++group) {
      const std::int64_t capped = std::min(group_room[group], problem.caps[group]);
      if (chosen.covers(group)) {
        room += capped;
      } else if (capped > 0) {
        rooms.push_back(capped);
      }
    }
    const std::size_t more = std::min({rooms.size(), rule.most - chosen.covered(index),
                                       rule.overlapping && slots > 0 ? SIZE_MAX : slots});
    if (chosen.covered(index) + more < rule.least) {
      return Obstacle{Kind::kTooFewGroups, &rule,
                      static_cast<std::int64_t>(chosen.covered(index) + more)};
    }
    room += SumOfLargest(rooms, more);
    if (problem.total > 0 && !rule.overlapping && chosen.covered(index) < rule.least &&
        slots < open.size()) {
      const std::size_t lacking = rule.least - chosen.covered(index);
      room = std::min(room,
                      chosen_room + RoomWithNewGroups(problem, rule, chosen, open, lacking, slots));
    }
    if (room < (short_of_room ? short_of_room->reachable : problem.total)) {
      short_of_room = {Kind::kTooLittleRoom, &rule, room};
    }
  }
  return short_of_room;
}

}  // namespace placement::repair
