#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "src/api/session.hpp"
#include "src/cli/workspace.hpp"
#include "src/service/options.hpp"

namespace placement::cli {

struct ServeOptions {
  SourceOptions source;
  service::ServiceOptions service;
  std::chrono::seconds reserved_for =
      std::chrono::ceil<std::chrono::seconds>(api::SessionOptions().reserved_for);
  std::chrono::seconds confirmed_for =
      std::chrono::ceil<std::chrono::seconds>(api::SessionOptions().confirmed_for);
  std::size_t max_batch = api::SessionOptions().max_batch;
  std::string log_level = "info";
};

// Returns only if the service cannot start. Otherwise it ends the process.
int Serve(const ServeOptions& options);

}  // namespace placement::cli
