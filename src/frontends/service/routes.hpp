#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/frontends/service/query.hpp"
#include "src/frontends/session/session.hpp"

namespace placement::service {

struct Call {
  frontend::Session& session;
  const Query& query;
  std::string body;
  std::string_view idempotency_key;
  Deadline deadline;
};

struct Route {
  std::string_view method;
  std::string_view path;
  std::vector<std::string_view> parameters;
  frontend::Reply (*answer)(Call&);  // It may throw net::HttpError.
  bool heavy = false;
};

// Those under /v1.
[[nodiscard]] std::span<const Route> Routes();

// Whether the work or the reply grows with the whole fleet.
[[nodiscard]] bool IsHeavy(const Route& route, const Query& query);

}  // namespace placement::service
