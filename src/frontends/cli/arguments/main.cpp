#include <CLI/CLI.hpp>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "placement/main.hpp"
#include "placement/text.hpp"
#include "placement/version.h"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/command.hpp"

namespace placement::cli {
namespace {

std::string Explain(const CLI::App& app, const CLI::ParseError& error) {
  if (const std::vector<CLI::App*> given = app.get_subcommands(); !given.empty())
    return std::string(error.what()) + "; see placement " + given.front()->get_name() + " --help";
  std::vector<std::string_view> commands;
  for (const CLI::App* each : app.get_subcommands({})) commands.emplace_back(each->get_name());
  const std::vector<std::string> words = app.remaining();
  if (words.empty()) return "a command is required; " + io::Advise("", commands);
  return io::Quote(words.front()) + " is not a command; " + io::Advise(words.front(), commands);
}

int RunCommand(int argc, char** argv, const Registry& registry) {
  CLI::App app("Places workloads on the clusters and nodes of a Kubernetes fleet.", "placement");
  app.set_version_flag("--version", "placement " PLACEMENT_VERSION_STRING);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer("Example:\n  placement place --fleet samples/fleet -f samples/karmada");
  Program program{registry, kBadInput};
  AddPlaceCommand(app, program);
  AddWhatIfCommand(app, program);
  AddCapacityCommand(app, program);
  AddRightsizeCommand(app, program);
#ifdef PLACEMENT_WITH_SERVICE
  AddServeCommand(app, program);
  AddControllerCommand(app, program);
  AddEstimatorCommand(app, program);
#endif
  AddExportCommand(app, program);
  AddRbacCommand(app, program);
  AddGenerateCommand(app, program);
  AddCompletionCommand(app, program);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    Tell("error", Explain(app, error));
  }
  return program.status;
}

}  // namespace
}  // namespace placement::cli

int placement::Main(int argc, char** argv, const Registry& registry) {
  try {
    return cli::RunCommand(argc, argv, registry);
  } catch (const std::exception& error) {
    cli::Tell("error", error.what());
    return cli::kBadInput;
  }
}
