#include "src/frontends/cli/live_source.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <memory>
#include <utility>

namespace placement::cli {
namespace {

Result<std::shared_ptr<kube::Client>> ClientFrom(const kube::ConfigSource& source) {
  Result<kube::Config> config = kube::LoadConfig(source);
  if (!config.ok()) return config.status();
  return kube::Client::Create(*std::move(config));
}

Status AddMemberClient(const std::string& argument, const LiveSource& source,
                       kube::LiveFleetOptions& options) {
  const std::size_t equals = argument.find('=');
  const std::string name = argument.substr(0, equals);
  const std::string rest = equals == std::string::npos ? "" : argument.substr(equals + 1);
  // The first colon, since the contexts of some clouds have several.
  const std::size_t colon = rest.find(':');
  kube::ConfigSource own{rest.substr(0, colon),
                         colon == std::string::npos ? "" : rest.substr(colon + 1)};
  if (name.empty() || (own.kubeconfig.empty() && own.context.empty()))
    return Status::Invalid("", "write NAME=KUBECONFIG, NAME=KUBECONFIG:CONTEXT or NAME=:CONTEXT");
  if (own.kubeconfig.empty()) own.kubeconfig = source.control_plane.kubeconfig;
  if (options.members.contains(name)) return Status::Invalid("", "that cluster is given twice");
  const auto client = ClientFrom(own);
  if (client.ok()) options.members.emplace(name, *client);
  return client.status();
}

Result<kube::LiveFleetOptions> WithFirstContext(const LiveSource& source) {
  // Without HTTP/2 each watch has a connection, and the usual soft limit would do for 40 members.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  const auto control_plane = ClientFrom(source.control_plane);
  if (!control_plane.ok()) return control_plane.status();
  kube::LiveFleetOptions options{.control_plane = *control_plane,
                                 .summaries_only = source.summaries_only,
                                 .stale_after = source.stale_after};
  for (const std::string& argument : source.members) {
    if (const Status status = AddMemberClient(argument, source, options); !status.ok())
      return status.In(fmt::format("--member {}", argument));
  }
  return options;
}

Status AddPlainCluster(std::shared_ptr<const kube::Client> client,
                       kube::LiveFleetOptions& options) {
  const std::string& context = client->config().context;
  const std::string name = context.empty() ? "default" : context;
  if (options.members.emplace(name, std::move(client)).second) return {};
  return Status::Invalid("--context " + name, "that cluster is given twice");
}

}  // namespace

Result<kube::LiveFleetOptions> ToFleetOptions(const LiveSource& source) {
  if (source.contexts.size() > 1)
    return Status::Invalid("--context",
                           "this command reads Karmada's control plane; give one context only");
  return WithFirstContext(source);
}

Result<kube::LiveFleetOptions> ToAnyFleetOptions(const LiveSource& source) {
  Result<kube::LiveFleetOptions> options = WithFirstContext(source);
  if (!options.ok()) return options;
  std::vector<std::shared_ptr<const kube::Client>> clients = {options->control_plane};
  for (std::size_t i = 1; i < source.contexts.size(); ++i) {
    const auto client = ClientFrom({source.control_plane.kubeconfig, source.contexts[i]});
    if (!client.ok()) return client.status();
    clients.push_back(*client);
  }
  for (const auto& client : clients) {
    const Result<bool> is_karmada = kube::IsKarmada(*client);
    // A lone server that does not answer may be Karmada's, and reading it says what is wrong.
    if (clients.size() == 1 && (!is_karmada.ok() || *is_karmada)) return options;
    if (is_karmada.ok() && *is_karmada)
      return Status::Invalid("--context " + client->config().context,
                             "this context is Karmada's control plane, which has its own members; "
                             "give no other --context with it");
  }
  if (source.summaries_only)
    return Status::Invalid("--summaries-only",
                           "only Karmada has summaries, and this is not Karmada");
  options->control_plane = nullptr;
  // With --member alone, the current context only lends its kubeconfig.
  if (source.contexts.empty() && !source.members.empty()) return options;
  for (auto& client : clients) {
    if (const Status status = AddPlainCluster(std::move(client), *options); !status.ok())
      return status;
  }
  return options;
}

}  // namespace placement::cli
