#pragma once

#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// For an object of a kind that is not read. Refuses it if its type looks like a slip for one that
// is, or if it stands in for objects that are missing: skipping it would change the answer.
void CheckNotMistyped(const Object& object, const KindTable& table = KindTable::BuiltIn());

}  // namespace placement::io
