#pragma once

#include <CLI/CLI.hpp>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/live_source.hpp"
#include "src/frontends/cli/workspace.hpp"

// The arguments that several commands take. CLI11 is slow to compile, so it stays in this folder.
namespace placement::cli {

// Returns the options, which live as long as the command. Once they are parsed, `run` is called.
template <typename Options>
Options& RunWith(CLI::App& command, int (*run)(const Options&), Program& program) {
  const auto options = std::make_shared<Options>();
  if constexpr (requires { options->source; }) options->source.registry = program.registry;
  command.callback([options, run, &program] { program.status = run(*options); });
  return *options;
}

CLI::Option* AddChoice(CLI::App& command, const std::string& name, std::string& value,
                       const std::vector<std::string>& choices, const std::string& description);
CLI::Option* AddTimeOption(CLI::App& command, const char* name, std::chrono::seconds& time,
                           const std::string& description, int least = 1);
// Takes fractions and small units too, as in 250ms. A `timeout` of zero has no default to show.
void AddTimeoutOption(CLI::App& command, const char* name, std::chrono::milliseconds& timeout,
                      std::string description);
// The file must exist. An empty path, as from a variable that is not set, thus neither stands for a
// default nor turns a protection off.
CLI::Option* AddFileOption(CLI::App& command, const char* name, std::string& path,
                           const char* description);

// Returns the options that it adds.
std::vector<CLI::Option*> AddLiveOptions(CLI::App& command, LiveSource& live);
// --fleet, or else the live ones.
void AddFleetOptions(CLI::App& command, SourceOptions& source);
void AddEngineOptions(CLI::App& command, SourceOptions& source);
void AddThreadsOption(CLI::App& command, int& threads);
void AddOutputOption(CLI::App& command, std::string& output);
void AddFixesOption(CLI::App& command, bool& fixes);

}  // namespace placement::cli
