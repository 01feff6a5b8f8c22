#pragma once

#include <string>

namespace placement {

// A check that could not be made, because the input lacks the facts.
struct Unchecked {
  std::string what;     // A short, stable name, such as "node sizes".
  std::string cluster;  // The engine fills it in.
  std::string message;  // For people: what is missing, and how to supply it.
};

}  // namespace placement
