#include <CLI/CLI.hpp>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "src/cli/arguments/commands.hpp"
#include "src/cli/arguments/huge_pages.hpp"
#include "src/cli/command.hpp"
#include "src/io/wording.hpp"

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

int Main(int argc, char** argv) {
  CLI::App app("Places workloads on the clusters and nodes of a Kubernetes fleet.", "placement");
  app.set_version_flag("--version", "placement " PLACEMENT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer("Example:\n  placement place --fleet samples/fleet -f samples/karmada");
  int status = kBadInput;
  AddPlaceCommand(app, status);
  AddWhatIfCommand(app, status);
#ifdef PLACEMENT_WITH_SERVICE
  AddServeCommand(app, status);
  AddControllerCommand(app, status);
#endif
  AddExportCommand(app, status);
  AddGenerateCommand(app, status);
  AddCompletionCommand(app, status);
  for (const char* name : {"place", "whatif"})
    app.get_subcommand(name)->preparse_callback(
        [](std::size_t /*arguments*/) { PreferHugePages(); });
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    Tell("error", Explain(app, error));
  }
  return status;
}

}  // namespace
}  // namespace placement::cli

int main(int argc, char** argv) {
  try {
    return placement::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    placement::cli::Tell("error", error.what());
    return placement::cli::kBadInput;
  }
}
