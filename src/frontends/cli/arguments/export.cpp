#include "src/frontends/cli/export.hpp"
#include <cstdlib>
#include "placement/kinds.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"
#include "src/frontends/cli/command.hpp"

namespace placement::cli {
namespace {

constexpr const char* kExportFooter =
    R"(It saves only what scheduling reads: no environment, commands or secrets.
Without --kubeconfig, it tries $KUBECONFIG, the pod's service account and ~/.kube/config.
Exit status: 0 if the folder was written; otherwise nothing is left of it.

Example:
  placement export --kubeconfig karmada.config -o today
  placement whatif --fleet today --each region

  # Without Karmada, each context is one cluster.
  placement export --context prod-eu --context prod-us -o plain)";

}  // namespace

void AddExportCommand(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand("export", "Save a live fleet as a folder for --fleet");
  ExportOptions& options = RunWith(command, Export, program);
  command.footer(kExportFooter);
  command.add_option("-o,--output", options.folder, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  AddLiveOptions(command, options.source.live);
  command
      .add_option("--config", options.source.config,
                  "An EngineConfiguration whose workloadKinds describe custom workloads")
      ->type_name("PATH");
}

void AddRbacCommand(CLI::App& app, Program& program) {
  app.add_subcommand("rbac", "Print the role that lets a member cluster be read")
      ->footer("Example:\n  placement rbac > member-rbac.yaml")
      ->callback([&program] {
        Print(io::MemberRole(program.registry.kinds));
        FlushOutput();
        program.status = EXIT_SUCCESS;
      });
}

}  // namespace placement::cli
