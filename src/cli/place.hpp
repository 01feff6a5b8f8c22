#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "placement/engine.hpp"

namespace placement::cli {

inline constexpr int kAllPlaced = 0;
inline constexpr int kNotAllPlaced = 1;
inline constexpr int kBadInput = 2;

struct PlaceOptions {
  std::vector<std::string> fleet;  // Each PATH or NAME=PATH.
  std::vector<std::string> requests;
  std::vector<std::string> config;
  std::string profile = "default";
  std::string output = "table";
  RunOptions run;
  int threads = 0;
  bool stats = false;
};

// Runs `placement place` and returns its exit status. Call it once: the fleet is never freed.
int Place(const PlaceOptions& options);

// Writes "label: text" to standard error, with control characters escaped.
void Tell(std::string_view label, std::string_view text);

}  // namespace placement::cli
