#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include "placement/model/request.hpp"
#include "src/karmada/feed/source.hpp"

namespace placement::kube {

struct WorkloadKind {
  std::string api_version;
  std::string kind;
  std::string resource;  // As in a URL. Empty until it is known.
  std::string problem;   // Why it is not known. Empty while the server has not answered.
  bool asked = false;
};

// Finds the resource of each kind of workload, from the API server's discovery.
class WorkloadKinds {
 public:
  // Calls go through `fetcher`. `on_news` is called on the loop when a kind has changed.
  WorkloadKinds(FeedContext& context, TaskQueue& fetcher,
                std::function<void(const WorkloadKind&)> on_news)
      : context_(context), fetcher_(fetcher), on_news_(std::move(on_news)) {}

  // The result lives as long as this does. The server is not asked yet.
  WorkloadKind& Of(const ObjectRef& workload);
  // Starts to look for the resource if that is not known, and goes on until it is found.
  void Discover(WorkloadKind& kind);

 private:
  void Ask(WorkloadKind& kind, TaskQueue::Clock::time_point when);

  FeedContext& context_;
  TaskQueue& fetcher_;
  std::function<void(const WorkloadKind&)> on_news_;
  std::map<std::pair<std::string, std::string>, WorkloadKind> kinds_;
};

}  // namespace placement::kube
