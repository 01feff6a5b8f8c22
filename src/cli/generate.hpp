#pragma once

#include <optional>
#include <string>

#include "placement/status.hpp"
#include "src/generator/generator.hpp"

namespace placement::cli {

// The flags of `placement generate`, as they were typed.
struct GenerateOptions {
  using Flag = std::optional<std::string>;

  std::string folder;
  Flag seed, clusters, regions, nodes, pods_per_node, bindings, requests, replicas, mix;
  int threads = 0;
};

// What the flags ask for.
struct Recipe {
  generator::GeneratorOptions fleet;
  int nodes = 0;
  int bindings = 0;
  int requests = 0;
};

// Errors name the flag.
Result<Recipe> ReadRecipe(const GenerateOptions& options);

// Runs `placement generate` and returns its exit status. Throws if a file cannot be written.
int Generate(const GenerateOptions& options);

}  // namespace placement::cli
