#pragma once

#include <string_view>

#include "placement/model/request.hpp"
#include "placement/status.hpp"

namespace placement::api {

// The member "request" of a decision in JSON, by which both doors name a reservation.
Result<ObjectRef> RequestOf(std::string_view decision);

}  // namespace placement::api
