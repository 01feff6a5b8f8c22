#pragma once

#include <vector>

namespace placement {

// The specs of a request's pod, or of its components. They are const if the request is.
template <typename T>
auto PodsOf(T& request) {
  std::vector<decltype(&request.pod->spec)> pods;
  if (request.pod) pods.push_back(&request.pod->spec);
  for (auto& component : request.components) pods.push_back(&component.pod.spec);
  return pods;
}

}  // namespace placement
