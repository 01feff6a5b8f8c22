#pragma once

#include <cstdint>
#include <vector>
#include "src/core/engine/attempt.hpp"

namespace placement {

// A way to get more room than a fleet has now, at a cost: new nodes, victims, or both.
class Remedy {
 public:
  struct Step {
    Candidate* cluster = nullptr;
    std::int32_t added = 0;  // To its cap.
  };

  // Sets every cap to what its cluster takes without the remedy.
  virtual void Reset() = 0;
  // Raises one cap, in a tier up to `tier`, where that costs least, and puts the step at the end of
  // `steps`. Returns false if no cap can rise.
  virtual bool Raise(std::int16_t tier, std::vector<Step>& steps) = 0;
  // Plans the raised caps on the nodes, and returns whether all fit. If one does not, the remedy
  // must offer less from then on.
  virtual bool Plan() = 0;
  // Whether using the remedy in one overflow tier is better than using the next tier's present
  // room.
  [[nodiscard]] virtual bool precedes_overflow() const = 0;

 protected:
  ~Remedy() = default;
};

// Raises caps until the repairer finds an answer, and lowers them again as far as an answer allows.
// Returns whether there is one.
[[nodiscard]] bool SearchForRoom(Attempt& attempt, Remedy& remedy);

}  // namespace placement
