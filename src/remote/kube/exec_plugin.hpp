#pragma once

#include <stop_token>
#include <string>

#include "placement/document.hpp"
#include "placement/kube/client.hpp"
#include "src/remote/kube/credentials.hpp"

namespace placement::kube {

Status CheckExecPlugin(const ExecPlugin& plugin);

// For ExecPlugin::cluster_config.
[[nodiscard]] std::string ToJsonText(io::Value value);

// REQUIRES: `config` has a plugin.
Result<Credential> RunExecPlugin(const Config& config, const std::stop_token& stop);

}  // namespace placement::kube
