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

}  // namespace

Result<kube::LiveFleetOptions> ToFleetOptions(const LiveSource& source) {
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

}  // namespace placement::cli
