#pragma once

#include <boost/container/small_vector.hpp>
#include <string_view>

#include "placement/model/pod.hpp"

namespace placement {

// Calls `visit` on the pod's overhead, and on its own and each container's requests and limits.
template <typename Visit>
void ForEachResourceList(const PodSpec& spec, const Visit& visit) {
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const Container& container : *containers) {
      visit(container.requests);
      visit(container.limits);
    }
  }
  visit(spec.overhead);
  visit(spec.requests);
  visit(spec.limits);
}

// Every resource that the pod names in a request, a limit or its overhead, sorted.
[[nodiscard]] boost::container::small_vector<std::string_view, 6> ResourceNames(
    const PodSpec& spec);

// One entry of EffectiveRequests. A container that says nothing of `resource` counts as `padding`.
[[nodiscard]] Quantity EffectiveRequest(const PodSpec& spec, std::string_view resource,
                                        Quantity padding = {});

}  // namespace placement
