#pragma once

#include <string>
#include "placement/model/object.hpp"

namespace placement::io {

// The scripts of a ResourceInterpreterCustomization that bear on placement. Each may be empty.
struct Customization {
  static constexpr ObjectKind kKind{"ResourceInterpreterCustomization", /*namespaced=*/false,
                                    /*in_control_plane=*/true};

  std::string name;
  std::string api_version;  // Of the workloads that it interprets.
  std::string kind;
  std::string get_replicas;
  std::string get_components;
  std::string revise_replica;
};

}  // namespace placement::io
