#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/request.hpp"

// The messages of Karmada's estimator service, in the forms of all its versions.
namespace placement::estimator {

enum class Method : std::uint8_t { kReplicas, kComponentSets, kUnschedulable };

// Such as "/github.com.karmada_io.karmada.pkg.estimator.service.Estimator/MaxAvailableReplicas".
[[nodiscard]] std::optional<Method> MethodNamed(std::string_view path);

// A workload that Karmada has sent to the cluster, and that may not be running there yet.
struct AssumedWorkload {
  std::string namespace_name;
  std::vector<Component> components;
};

struct Query {
  Method method = Method::kReplicas;
  std::string cluster;
  ObjectRef workload;                 // As much of it as the call tells.
  std::vector<Component> components;  // For kReplicas, one of one replica.
  std::vector<AssumedWorkload> assumed;
  std::chrono::nanoseconds threshold{0};  // For kUnschedulable.
};

// `object` is the call's metadata of that name: "kind=Deployment, name=shop/web", or nothing.
Result<Query> DecodeQuery(Method method, std::string_view message, std::string_view object);

[[nodiscard]] std::string EncodeReply(std::int32_t count);

}  // namespace placement::estimator
