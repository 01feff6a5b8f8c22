#include "src/frontends/cli/arguments/common.hpp"

#include <map>

namespace placement::cli {

CLI::Option* AddChoice(CLI::App& command, const std::string& name, std::string& value,
                       const std::vector<std::string>& choices, const std::string& description) {
  return command.add_option(name, value, description)
      ->type_name(CLI::detail::join(choices, "|"))
      ->check(CLI::IsMember(choices).description(""));
}

CLI::Option* AddTimeOption(CLI::App& command, const char* name, std::chrono::seconds& time,
                           const std::string& description, int least) {
  const std::map<std::string, int> units = {{"s", 1}, {"m", 60}, {"h", 3600}};
  return command
      .add_option_function<int>(
          name, [&time](int seconds) { time = std::chrono::seconds(seconds); },
          description + " (default: " + std::to_string(time.count()) + "s)")
      ->type_name("TIME")
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(least, 7 * 24 * 3600).description(""));
}

void AddTimeoutOption(CLI::App& command, const char* name, std::chrono::milliseconds& timeout,
                      std::string description) {
  using Seconds = std::chrono::duration<double>;
  const std::map<std::string, double> units = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
  if (timeout.count() > 0)
    description += " (default: " + std::to_string(timeout.count() / 1000) + "s)";
  command
      .add_option_function<double>(
          name,
          [&timeout](double seconds) {
            timeout = std::chrono::round<std::chrono::milliseconds>(Seconds(seconds));
          },
          description)
      ->type_name("TIME")
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(0.001, 7.0 * 24 * 3600).description(""));
}

CLI::Option* AddFileOption(CLI::App& command, const char* name, std::string& path,
                           const char* description) {
  return command.add_option(name, path, description)
      ->type_name("FILE")
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
}

std::vector<CLI::Option*> AddLiveOptions(CLI::App& command, LiveSource& live) {
  CLI::Option* kubeconfig =
      AddFileOption(command, "--kubeconfig", live.control_plane.kubeconfig,
                    "Read a live fleet: Karmada's control plane, or clusters without Karmada");
  const auto keep = [&live](const std::vector<std::string>& contexts) {
    live.contexts = contexts;
    live.control_plane.context = contexts.front();
  };
  CLI::Option* context =
      command
          .add_option_function<std::vector<std::string>>(
              "--context", keep,
              "The kubeconfig context to use; without Karmada, give one per cluster")
          ->type_name("NAME");
  CLI::Option* member =
      command
          .add_option("--member", live.members,
                      "Read this member cluster with its own kubeconfig, not via Karmada's proxy")
          ->type_name("NAME=[FILE][:CONTEXT]");
  return {kubeconfig, context, member,
          command
              .add_flag("--summaries-only", live.summaries_only,
                        "Use Karmada's resource summaries; do not read members' nodes and pods")
              ->excludes(member),
          AddTimeOption(command, "--stale-after", live.stale_after,
                        "Trust an unreachable API server's last data this long")};
}

void AddFleetOptions(CLI::App& command, SourceOptions& source) {
  CLI::Option* fleet =
      command
          .add_option("--fleet", source.fleet,
                      "Read the fleet from files: clusters, nodes, pods, Karmada bindings")
          ->type_name("[NAME=]PATH");
  const std::vector<CLI::Option*> live = AddLiveOptions(command, source.live);
  command.parse_complete_callback([fleet, live, &source] {
    for (const CLI::Option* each : live) {
      if (each->count() == 0) continue;
      if (fleet->count() > 0) throw CLI::ExcludesError("--fleet", each->get_name());
      if (!source.live.given()) throw CLI::RequiresError(each->get_name(), "--kubeconfig");
    }
  });
}

void AddThreadsOption(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Use at most N threads (default: all cores)")
      ->type_name("N")
      ->check(CLI::Range(0, 1024).description(""));
}

void AddEngineOptions(CLI::App& command, SourceOptions& source) {
  command.add_option("--config", source.config, "Scheduler, architecture and engine settings")
      ->type_name("PATH");
  AddChoice(command, "--profile", source.profile, {"default", "karmada"},
            "The rules to decide by; karmada gives the answers of Karmada's scheduler");
  AddThreadsOption(command, source.threads);
}

void AddOutputOption(CLI::App& command, std::string& output) {
  AddChoice(command, "-o,--output", output, {"table", "json", "markdown", "html"},
            "json prints one decision a line, and html one page");
}

void AddFixesOption(CLI::App& command, bool& fixes) {
  fixes = true;
  command.add_flag_callback(
      "--no-fixes", [&fixes] { fixes = false; },
      "Do not suggest changes that would make an unplaced workload fit");
}

}  // namespace placement::cli
