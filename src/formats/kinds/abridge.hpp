#pragma once

#include <span>
#include <string>
#include "src/formats/kinds/kind_table.hpp"

namespace placement::io {

// A workload of any kind, or an override policy, as one line of JSON for an export. Its structure
// and its numbers are kept, but text only where it is known to bear on placement, since any other
// may be a secret. `added` goes among its annotations.
[[nodiscard]] std::string Abridge(const Object& object, const Labels& added,
                                  const KindTable& kinds = KindTable::BuiltIn());

// Whether an abridged manifest has all that the whole one has at this path, of any format version.
[[nodiscard]] bool SurvivesAbridging(std::span<const std::string> steps);

}  // namespace placement::io
