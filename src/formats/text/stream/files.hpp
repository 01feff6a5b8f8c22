#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/io.hpp"
#include "src/formats/text/stream/splitter.hpp"

namespace placement::io {

struct File {
  std::string path;
  std::string cluster;  // As its Input says, else its sub-folder, else empty.
  std::optional<std::string_view> text;
  bool cluster_is_folder = false;
  ListType list;  // Of the objects that name no kind, if the file's place in a dump tells it.

  // "fleet.yaml:12", or just the name for line 0.
  [[nodiscard]] std::string Place(std::uint32_t line) const;
};

struct Listing {
  std::vector<File> files;
  std::vector<std::string> notes;  // On files that give nothing, but look as if they should.
};

// Opens folders, in name order. The result refers to `inputs`. Throws InputError.
[[nodiscard]] Listing ListFiles(const std::vector<Input>& inputs);

// The file's extension chooses between JSON and YAML or, failing that, its first characters do.
// Throws InputError.
[[nodiscard]] std::unique_ptr<Splitter> Open(const File& file);

}  // namespace placement::io
