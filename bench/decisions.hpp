#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/suite.hpp"

namespace placement::bench {

using Requests = std::vector<Request>;

struct DecisionCase {
  enum class Mode : std::uint8_t {
    kIndependent,
    kCumulative,  // Each request takes room from those after it, until the list starts over.
    kByStage,     // Independent, with a counter for each stage's microseconds in one decision.
  };

  std::string name;
  std::vector<Scale> scales;
  Profile profile = DefaultProfile();
  // They are decided in turn, over and over.
  std::function<Requests(const GeneratorOptions&)> requests;
  bool scheduled = true;  // What must become of each.
  Mode mode = Mode::kIndependent;
};

// At each scale, on one thread and on all. The answers are checked before any is timed. The label
// is their digest, by which runs can be compared.
void AddDecisions(Suite& suite, const DecisionCase& decisions);

}  // namespace placement::bench
