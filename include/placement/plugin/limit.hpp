#pragma once

#include <string>

namespace placement {

// What keeps a cluster from taking more.
struct Limit {
  std::string cause;   // A resource, "quota requests.cpu" or the name of a node filter.
  std::string detail;  // Where nodes differ: "nodes: 10 cpu, 2 TaintToleration".
};

}  // namespace placement
