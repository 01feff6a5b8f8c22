#pragma once

#include <optional>
#include <string>

#include "placement/generator.hpp"
#include "placement/status.hpp"

namespace placement::cli {

// The flags of `placement generate`, as they were typed.
struct GenerateOptions {
  using Flag = std::optional<std::string>;

  std::string folder;
  Flag seed, clusters, regions, nodes, pods_per_node, bindings, requests, replicas, mix;
  bool realistic = false;
  int threads = 0;
};

// Errors name the flag.
Result<generator::Recipe> ReadRecipe(const GenerateOptions& options);

// Runs `placement generate` and returns its exit status.
int Generate(const GenerateOptions& options);

}  // namespace placement::cli
