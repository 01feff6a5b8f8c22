#include "src/frontends/cli/export.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kExportFooter =
    R"(It saves only what scheduling reads: no environment, commands or secrets.
Without --kubeconfig, it tries $KUBECONFIG, the pod's service account and ~/.kube/config.
Exit status: 0 if the folder was written; otherwise nothing is left of it.

Example:
  placement export --kubeconfig karmada.config -o today
  placement whatif --fleet today --each region)";

}  // namespace

void AddExportCommand(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand("export", "Save a live fleet as a folder for --fleet");
  ExportOptions& options = RunWith(command, Export, program);
  command.footer(kExportFooter);
  command.add_option("-o,--output", options.folder, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  AddLiveOptions(command, options.live);
}

}  // namespace placement::cli
