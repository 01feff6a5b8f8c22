#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "placement/report.hpp"
#include "placement/status.hpp"

// What all commands share: exit statuses, and the two streams.
namespace placement::cli {

inline constexpr int kAllPlaced = 0;
inline constexpr int kNotAllPlaced = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kInterrupted = 130;

// Writes "label: text" to standard error, with control characters escaped.
void Tell(std::string_view label, std::string_view text);
void TellAll(std::string_view label, const std::vector<std::string>& texts);

// Tells the error, and returns the exit status for it.
int Refuse(const Status& status);

// Writes to standard output. Throws if that fails, at the latest in FlushOutput.
void Print(std::string_view text);
void FlushOutput();

// For the value of -o.
[[nodiscard]] inline io::Markup MarkupOf(std::string_view output) {
  return output == "markdown" ? io::Markup::kMarkdown : io::Markup::kNone;
}

}  // namespace placement::cli
