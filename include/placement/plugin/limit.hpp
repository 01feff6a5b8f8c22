#pragma once

#include <string>

namespace placement {

// What keeps a cluster from taking more.
struct Limit {
  std::string cause;   // A resource, "quota requests.cpu" or the name of a node filter.
  std::string detail;  // Such as "asks 1100m; the roomiest node has 1000m left".
};

}  // namespace placement
