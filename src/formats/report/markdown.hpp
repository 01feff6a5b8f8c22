#pragma once

#include <string>
#include <string_view>

// Text that stays text in CommonMark, and in the comments of GitHub and GitLab.
namespace placement::io {

// One line, for a paragraph or a table's cell. Punctuation that is markup gets a backslash. Those
// sites make links and mentions even of escaped text, so a word that could be one is set as code.
[[nodiscard]] std::string AsMarkdown(std::string_view text);

// Fenced so that nothing in `text` ends the block. REQUIRES: it ends with a line break.
[[nodiscard]] std::string CodeBlock(std::string_view text);

}  // namespace placement::io
