#include "src/frontends/service/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <map>
#include <mutex>
#include <utility>

namespace placement::service {

struct Metrics::Series {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls = prometheus::BuildCounter()
                                                       .Name("placement_http_requests_total")
                                                       .Help("Calls answered")
                                                       .Register(registry);
  prometheus::Family<prometheus::Histogram>& times =
      prometheus::BuildHistogram()
          .Name("placement_http_request_duration_seconds")
          .Help("From a call's first byte until its reply is ready")
          .Register(registry);
  prometheus::Family<prometheus::Counter>& decisions = prometheus::BuildCounter()
                                                           .Name("placement_decisions_total")
                                                           .Help("Requests decided")
                                                           .Register(registry);
  prometheus::Counter& scheduled = decisions.Add({{"status", "Scheduled"}});
  prometheus::Counter& unschedulable = decisions.Add({{"status", "Unschedulable"}});

  // Family::Add checks and hashes its labels each time.
  std::mutex mutex;
  std::map<std::pair<std::string_view, int>,
           std::pair<prometheus::Counter*, prometheus::Histogram*>>
      by_route_and_status;
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {}
Metrics::~Metrics() = default;

void Metrics::CountCall(std::string_view route, int status, std::chrono::duration<double> time) {
  const std::scoped_lock lock(series_->mutex);
  auto& [count, times] = series_->by_route_and_status[{route, status}];
  if (times == nullptr) {
    const std::string name(route);
    count = &series_->calls.Add({{"route", name}, {"code", std::to_string(status)}});
    times = &series_->times.Add({{"route", name}}, prometheus::Histogram::BucketBoundaries{
                                                       0.0001, 0.00025, 0.0005, 0.001, 0.0025,
                                                       0.005, 0.01, 0.05, 0.25, 1, 5, 30});
  }
  count->Increment();
  times->Observe(time.count());
}

void Metrics::CountDecisions(std::size_t scheduled, std::size_t unschedulable) {
  series_->scheduled.Increment(static_cast<double>(scheduled));
  series_->unschedulable.Increment(static_cast<double>(unschedulable));
}

std::string Metrics::Render(const Levels& levels) const {
  std::vector<prometheus::MetricFamily> families = series_->registry.Collect();
  const auto gauge = [&](const char* name, const char* help, auto value) {
    prometheus::ClientMetric metric;
    metric.gauge.value = static_cast<double>(value);
    families.push_back({name, help, prometheus::MetricType::Gauge, {metric}});
  };
  std::size_t nodes = 0;
  for (const ClusterInfo& cluster : levels.fleet.Clusters()) nodes += cluster.node_count();
  gauge("placement_ready", "1 if /readyz passes", levels.ready);
  gauge("placement_http_connections", "Open connections", levels.connections);
  gauge("placement_http_requests_in_flight", "Calls under /v1 being answered", levels.calls);
  gauge("placement_fleet_clusters", "Clusters in the fleet", levels.fleet.cluster_count());
  gauge("placement_fleet_nodes", "Nodes in the fleet", nodes);
  gauge("placement_fleet_snapshot", "The latest snapshot's version", levels.fleet.version());
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace placement::service
