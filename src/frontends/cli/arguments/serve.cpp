#include "src/frontends/cli/serve.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"

namespace placement::cli {
namespace {

constexpr const char* kServeFooter =
    R"(Write a TIME as 45s, 5m or 1h, and a SIZE as 512KiB or 64MiB.
SIGTERM lets the calls in flight finish. Exit status: 0 after that, 2 for bad usage or input.

Examples:
  # Serve a fleet on loopback, and ask where a workload would go.
  placement serve --fleet samples/fleet &
  curl --data-binary @samples/requests/web.json localhost:8471/v1/decide

  # Start with nothing, and send the fleet as it changes.
  placement serve &
  kubectl get nodes,pods -A -o json |
    curl --data-binary @- 'localhost:8471/v1/fleet/apply?cluster=prod'

  # Serve other machines.
  placement serve --listen 0.0.0.0:8471 --tls-cert tls.crt --tls-key tls.key --token-file token)";

}  // namespace

void AddServeCommand(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("serve", "Serve placement decisions and capacity reservations over HTTP");
  ServeOptions& options = RunWith(command, Serve, program);
  service::ServiceOptions& http = options.service;
  command.footer(kServeFooter);
  AddFleetOptions(command, options.source);
  AddEngineOptions(command, options.source);

  const auto with_default = [](const char* description, const std::string& value) {
    return std::string(description) + " (default: " + value + ")";
  };
  command
      .add_option("--listen", http.listen,
                  with_default("The address to serve on; port 0 picks a free port", http.listen))
      ->type_name("IP:PORT");
  AddFileOption(command, "--tls-cert", http.tls.certificate,
                "Serve HTTPS with this certificate and chain");
  AddFileOption(command, "--tls-key", http.tls.key, "The certificate's key");
  AddFileOption(command, "--token-file", http.token_file, "Admit callers with this bearer token");
  AddFileOption(command, "--client-ca", http.tls.client_ca,
                "Admit callers whose certificate this CA signed");

  AddTimeOption(command, "--reserved-for", options.reserved_for,
                "An unconfirmed reservation expires after this long");
  AddTimeOption(command, "--confirmed-for", options.confirmed_for,
                "A confirmed reservation waits this long for its pods");
  AddTimeoutOption(command, "--timeout", http.timeout, "Time limit for the decisions of one call");
  AddTimeoutOption(command, "--whatif-timeout", http.whatif_timeout,
                   "Time limit for one what-if or rightsize call");
  AddTimeOption(command, "--client-timeout", http.client_timeout,
                "Time limit for a client to send a request or read a reply");
  AddTimeOption(command, "--drain-timeout", http.drain_timeout,
                "Cancel calls that still run this long after SIGTERM");

  command
      .add_option("--max-body", http.max_body,
                  with_default("Largest body of an HTTP request",
                               std::to_string(http.max_body >> 20) + "MiB"))
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->check(CLI::Range(1, INT32_MAX).description(""));
  const auto add_limit = [&](const char* name, std::size_t& limit, const char* description) {
    command.add_option(name, limit, with_default(description, std::to_string(limit)))
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000).description(""));
  };
  add_limit("--max-batch", options.max_batch, "Most workloads to place in one call");
  add_limit("--max-calls", http.max_calls, "Most calls served at once");
  add_limit("--max-heavy-calls", http.max_heavy_calls,
            "Most costly calls at once, such as what-if and explain");
  add_limit("--max-connections", http.max_connections,
            "Most open connections; then the longest idle is closed");
  AddChoice(command, "--log-level", options.log_level, {"debug", "info", "warning", "error"},
            "debug logs every call (default: info)");
}

}  // namespace placement::cli
