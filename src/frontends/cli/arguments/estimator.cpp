#include "src/frontends/cli/estimator.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kEstimatorFooter =
    R"(Without --kubeconfig or --fleet it uses $KUBECONFIG, else the pod's service account, else
~/.kube/config. Exit status: 0 after SIGTERM, 2 for bad usage or a server it cannot read.

Examples:
  # Answer a karmada-scheduler on this machine.
  placement estimator --kubeconfig karmada.config

  # Answer one elsewhere, which must show a certificate that ca.crt has signed.
  placement estimator --kubeconfig karmada.config --listen 0.0.0.0:10352 \
    --tls-cert tls.crt --tls-key tls.key --client-ca ca.crt)";

}  // namespace

void AddEstimatorCommand(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("estimator", "Tell Karmada's own scheduler what fits in each member");
  EstimatorArguments& arguments = RunWith(command, Estimate, program);
  estimator::EstimatorOptions& options = arguments.estimator;
  command.footer(kEstimatorFooter);
  AddFleetOptions(command, arguments.source);
  AddEngineOptions(command, arguments.source);
  command
      .add_option("--listen", options.listen,
                  "The address to serve gRPC on (default: " + options.listen + ")")
      ->type_name("IP:PORT");
  AddFileOption(command, "--tls-cert", options.tls_certificate,
                "Serve TLS with this certificate and chain");
  AddFileOption(command, "--tls-key", options.tls_key, "The certificate's key");
  AddFileOption(command, "--client-ca", options.client_ca,
                "Admit only callers whose certificate this CA signed");
  command
      .add_option("--metrics-listen", options.metrics_listen,
                  "Serve /healthz, /readyz and /metrics")
      ->type_name("IP:PORT");
  AddChoice(command, "--log-level", arguments.log_level, {"debug", "info", "warning", "error"},
            "debug logs every answer (default: info)");
}

}  // namespace placement::cli
