#include "src/frontends/cli/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <functional>

#include "placement/text.hpp"
#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/progress.hpp"

namespace placement::cli {
namespace {

namespace fs = std::filesystem;
using generator::Recipe;

// As an argument that can be pasted into a shell, and that is taken neither for a flag nor for
// NAME=PATH.
std::string AsArgument(const fs::path& path) {
  std::string text = path.string();
  if (path.is_relative() && (text.starts_with('-') || text.find('=') < text.find('/'))) {
    text.insert(0, "./");
  }
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

void PrintNextSteps(const Recipe& recipe, std::size_t pods, const fs::path& folder) {
  const auto count = [](int number, const char* noun) {
    return io::Count(static_cast<std::size_t>(number), noun);
  };
  Print(fmt::format("Wrote {} in {}, {}, {}, {} and {}.\n", count(recipe.fleet.clusters, "cluster"),
                    count(recipe.fleet.regions, "region"), count(recipe.nodes, "node"),
                    io::Count(pods, "pod"), count(recipe.bindings, "binding"),
                    count(recipe.requests, "request")));
  const std::string fleet = io::Printable(AsArgument(folder / "fleet"));
  // As it was typed, since it need not be on the PATH.
  const std::string program = io::Printable(AsArgument(program_invocation_name));
  if (recipe.requests > 0 || recipe.bindings > 0) Print("\nTry:\n");
  if (recipe.requests > 0) {
    Print(fmt::format("  {} place --fleet {} -f {} --stats\n", program, fleet,
                      io::Printable(AsArgument(folder / "requests.jsonl"))));
  }
  if (recipe.bindings > 0) {
    Print(
        fmt::format("  {0} whatif --fleet {1} --lose region={2}\n"
                    "  {0} whatif --fleet {1} --each cluster\n",
                    program, fleet, generator::RegionName(0)));
  }
  FlushOutput();
}

// Returns the number of pods.
Result<std::size_t> MakeFolder(const Recipe& recipe, const GenerateOptions& options) {
  Progress progress("Generating");
  return generator::WriteFleet(recipe, options.folder, options.threads,
                               std::bind_front(&Progress::Update, &progress));
}

}  // namespace

int Generate(const GenerateOptions& options) {
  const Result<Recipe> recipe = ReadRecipe(options);
  if (!recipe.ok()) return Refuse(recipe.status());
  const Result<std::size_t> pods = MakeFolder(*recipe, options);
  if (!pods.ok()) return Refuse(pods.status());
  PrintNextSteps(*recipe, *pods, options.folder);
  return 0;
}

}  // namespace placement::cli
