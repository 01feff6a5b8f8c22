#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include "src/formats/kinds/customization.hpp"
#include "src/formats/workloads/expansion.hpp"

namespace placement::io {

// The scripts that interpret one kind. Each is from the first customization by name that has it.
struct Scripts {
  struct Script {
    std::string customization;
    std::string source;
  };

  // REQUIRES: they are added in name order.
  void Add(const Customization& customization);
  [[nodiscard]] bool counts() const { return get_replicas || get_components; }

  std::optional<Script> get_replicas, get_components, revise_replica;
  std::size_t revision = 0;  // A hash of their sources.
};

// `divisible` says that Karmada can write a share of this kind even without a script. If a script
// fails, `out` has no pod sets and says why. REQUIRES: scripts.counts().
void ExpandByScripts(const Scripts& scripts, const Object& object, bool divisible, Expansion& out);

}  // namespace placement::io
