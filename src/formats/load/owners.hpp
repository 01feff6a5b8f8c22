#pragma once

#include <set>
#include <string>
#include <string_view>

#include "src/formats/text/object.hpp"
#include "src/formats/text/stream/files.hpp"

// Which cluster a member object belongs to.
namespace placement::io {

// By its annotation or its file. Empty if neither says.
[[nodiscard]] std::string_view NamedOwner(const Object& object, const File& file);

// The owner of a member that names none, in a fleet of these clusters. Throws if there are several.
[[nodiscard]] std::string_view OnlyOwner(const Object& object,
                                         const std::set<std::string>& clusters);

}  // namespace placement::io
