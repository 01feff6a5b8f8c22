#pragma once

#include <CLI/CLI.hpp>

#include "placement/registry.hpp"

namespace placement::cli {

struct Program {
  const Registry& registry;
  int status = 0;  // The exit status, which running a command sets.
};

// Each adds one command with its arguments and help.

void AddPlaceCommand(CLI::App& app, Program& program);
void AddWhatIfCommand(CLI::App& app, Program& program);
void AddCapacityCommand(CLI::App& app, Program& program);
void AddRightsizeCommand(CLI::App& app, Program& program);
void AddServeCommand(CLI::App& app, Program& program);
void AddControllerCommand(CLI::App& app, Program& program);
void AddEstimatorCommand(CLI::App& app, Program& program);
void AddExportCommand(CLI::App& app, Program& program);
void AddRbacCommand(CLI::App& app, Program& program);
void AddGenerateCommand(CLI::App& app, Program& program);
void AddCompletionCommand(CLI::App& app, Program& program);

}  // namespace placement::cli
