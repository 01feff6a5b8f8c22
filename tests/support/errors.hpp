#pragma once

#include <string>
#include "placement/status.hpp"

namespace placement::testing {

// Such as "NotFound: it has no reservation", so that a test checks which error it is.
inline std::string Described(const Status& status) {
  return std::string(ToString(status.code())) + ": " + status.ToString();
}

template <typename T>
std::string Described(const Result<T>& result) {
  return Described(result.status());
}

}  // namespace placement::testing
