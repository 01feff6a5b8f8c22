#pragma once

#include <CLI/CLI.hpp>

// Each adds one command with its arguments and help. Running it sets `status`.
namespace placement::cli {

void AddPlaceCommand(CLI::App& app, int& status);
void AddWhatIfCommand(CLI::App& app, int& status);
void AddServeCommand(CLI::App& app, int& status);
void AddControllerCommand(CLI::App& app, int& status);
void AddExportCommand(CLI::App& app, int& status);
void AddGenerateCommand(CLI::App& app, int& status);
void AddCompletionCommand(CLI::App& app, int& status);

}  // namespace placement::cli
