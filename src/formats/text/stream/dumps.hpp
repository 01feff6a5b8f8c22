#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "src/formats/text/stream/splitter.hpp"

// The forms in which tools save a whole cluster. Their sub-folders are no clusters, and some of
// their files hold no objects.
namespace placement::io {

enum class Dump : std::uint8_t {
  kNone,
  kClusterInfo,    // kubectl cluster-info dump --output-directory
  kSupportBundle,  // Troubleshoot's, as `kubectl support-bundle` writes it.
};

// Which of them the folder is the top of. Throws std::filesystem::filesystem_error.
[[nodiscard]] Dump FindDump(const std::filesystem::path& folder);

// For a file at this path within the dump: nothing if it is not to be read, and otherwise the type
// of its objects, if the path tells that.
[[nodiscard]] std::optional<ListType> RoleInDump(Dump dump, const std::filesystem::path& relative);

// What to tell the user of a dump, of which `skipped` JSON and YAML files were not read. May be
// empty.
[[nodiscard]] std::string NoteOnDump(Dump dump, const std::filesystem::path& folder,
                                     std::size_t skipped);

// Whether text that starts so is the output of `kubectl cluster-info dump`, or may be.
[[nodiscard]] bool StartsLikeDump(std::string_view head);
// The same for a file. False if it cannot be read.
[[nodiscard]] bool IsDumpFile(const std::filesystem::path& path);

// Leaves out the containers' logs that such a dump has between its lists, but not their line
// breaks.
[[nodiscard]] ReadBytes WithoutLogs(ReadBytes read);

}  // namespace placement::io
