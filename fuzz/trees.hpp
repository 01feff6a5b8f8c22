#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "placement/document.hpp"

namespace placement::fuzz {

// Sets the key and the JSON that are to stand for an entry. Without JSON, a child is left out.
using Edit = std::function<void(std::string& key, std::string& json)>;

// The value at `root` as JSON that is also YAML, with `edit` applied to the entry `edited`.
// A number that JSON cannot hold as it is written becomes a string.
[[nodiscard]] std::string WriteTree(const io::Tree& tree, io::Tree::Index root = 0,
                                    io::Tree::Index edited = 0, const Edit& edit = {});

// An array of the YAML documents in `text`, or of those before a fault.
[[nodiscard]] io::Tree ReadDocuments(std::string_view text);

}  // namespace placement::fuzz
