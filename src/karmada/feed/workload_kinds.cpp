#include "src/karmada/feed/workload_kinds.hpp"

#include <fmt/format.h>
#include <array>
#include <chrono>
#include "placement/document.hpp"

namespace placement::kube {

namespace {

// The apiVersion becomes a part of a URL, and comes from a binding that anyone may have written.
bool IsApiVersion(std::string_view text) {
  const std::size_t slash = text.find('/');
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-./") == text.npos &&
         slash == text.rfind('/') && text.find("..") == text.npos &&
         (slash != text.npos || text == "v1");
}

Result<std::string> FindResource(const Client& client, const std::string& api_version,
                                 const std::string& kind, const std::stop_token& stop) {
  const auto failed = [&](std::string_view why) {
    return Status::Of(Status::Code::kFailed,
                      fmt::format("cannot find the kind {} of {}: {}", kind, api_version, why));
  };
  if (!IsApiVersion(api_version)) return failed("that is no apiVersion");
  const Result<Response> response =
      client.Send({.path = (api_version == "v1" ? "/api/" : "/apis/") + api_version,
                   .timeout = std::chrono::seconds(5)},
                  stop);
  if (!response.ok()) return failed(response.status().ToString());
  if (!response->ok()) return failed(response->Problem());
  Result<std::string> found = io::CatchInputError([&] {
    io::JsonParser parser;
    for (const io::Value each : parser.Parse(response->body, 1)["resources"].Items()) {
      if (each["kind"].Text() == kind && each["name"].Text().find('/') == std::string_view::npos)
        return each["name"].String();
    }
    return std::string();
  });
  return found.ok() && found->empty() ? failed("the server has no such kind") : found;
}

}  // namespace

WorkloadKind& WorkloadKinds::Of(const ObjectRef& workload) {
  static const std::array<WorkloadKind, 5> kPlain = {{{"apps/v1", "Deployment", "deployments"},
                                                      {"apps/v1", "StatefulSet", "statefulsets"},
                                                      {"apps/v1", "ReplicaSet", "replicasets"},
                                                      {"batch/v1", "Job", "jobs"},
                                                      {"v1", "Pod", "pods"}}};
  for (const WorkloadKind& each : kPlain) {
    if (each.kind == workload.kind &&
        (workload.api_version.empty() || workload.api_version == each.api_version))
      return kinds_.try_emplace({each.api_version, each.kind}, each).first->second;
  }
  return kinds_
      .try_emplace({workload.api_version, workload.kind},
                   WorkloadKind{workload.api_version, workload.kind})
      .first->second;
}

void WorkloadKinds::Discover(WorkloadKind& kind) {
  if (kind.resource.empty() && !std::exchange(kind.asked, true)) Ask(kind, TaskQueue::Clock::now());
}

void WorkloadKinds::Ask(WorkloadKind& kind, TaskQueue::Clock::time_point when) {
  const auto hear = [this, &kind](const Result<std::string>& resource) {
    constexpr std::chrono::seconds kRetryAfter(30);
    kind.resource = resource.ok() ? *resource : "";
    kind.problem = resource.ok() ? "" : resource.status().ToString();
    if (!resource.ok()) Ask(kind, TaskQueue::Clock::now() + kRetryAfter);
    on_news_(kind);
  };
  fetcher_.Post(
      [this, hear, api_version = kind.api_version, name = kind.kind] {
        context_.loop.Post(
            [hear, resource = FindResource(*context_.options.control_plane, api_version, name,
                                           fetcher_.stop_token())] { hear(resource); });
      },
      when);
}

}  // namespace placement::kube
