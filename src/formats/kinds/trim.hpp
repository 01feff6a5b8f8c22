#pragma once

#include <string>

#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// The object as one line of JSON, with only the fields that scheduling reads, and with `added`
// among its annotations. Of a kind that a live fleet does not read, little but its name is left.
[[nodiscard]] std::string Trim(const Object& object, const Labels& added = {},
                               const KindTable& kinds = KindTable::BuiltIn());

}  // namespace placement::io
