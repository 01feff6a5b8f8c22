#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "src/frontends/cli/workspace.hpp"
#include "src/frontends/service/options.hpp"
#include "src/frontends/session/session.hpp"

namespace placement::cli {

struct ServeOptions {
  SourceOptions source;
  service::ServiceOptions service;
  std::chrono::seconds reserved_for =
      std::chrono::ceil<std::chrono::seconds>(frontend::SessionOptions().reserved_for);
  std::chrono::seconds confirmed_for =
      std::chrono::ceil<std::chrono::seconds>(frontend::SessionOptions().confirmed_for);
  std::size_t max_batch = frontend::SessionOptions().max_batch;
  std::string log_level = "info";
};

// Returns only if the service cannot start. Otherwise it ends the process.
int Serve(const ServeOptions& options);

}  // namespace placement::cli
