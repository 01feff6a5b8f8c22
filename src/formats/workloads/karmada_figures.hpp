#pragma once

#include <memory>
#include "src/formats/workloads/expansion.hpp"

namespace placement::io {

// What Karmada's shipped interpreters count of a manifest whose pods are `ours`, with its default
// feature gates. Null if that is the same. REQUIRES: `ours` has a pod set.
[[nodiscard]] std::shared_ptr<const Figures> KarmadaFiguresOf(const Object& object,
                                                              const Expansion& ours);

}  // namespace placement::io
