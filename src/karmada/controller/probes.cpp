#include "src/karmada/controller/probes.hpp"

#include <fmt/format.h>
#include <prometheus/text_serializer.h>

#include <vector>

#include "src/remote/net/server/exchange.hpp"
#include "src/remote/net/server/listener.hpp"

namespace placement::controller {
namespace {

std::string MetricsOf(const Vitals& vitals) {
  std::vector<prometheus::MetricFamily> families;
  const auto add = [&](std::string_view name, const char* help, std::size_t value) {
    prometheus::ClientMetric metric;
    metric.gauge.value = metric.counter.value = static_cast<double>(value);
    families.push_back(
        {fmt::format("placement_controller_{}", name),
         help,
         name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge,
         {metric}});
  };
  add("ready", "1 if the view of the control plane is current", vitals.ready ? 1 : 0);
  add("leading", "1 if it holds the Lease", vitals.leading ? 1 : 0);
  add("queued", "Bindings yet to be decided", vitals.queued);
  add("waiting", "Bindings that are tried again when room comes free", vitals.waiting);
  add("writing", "Bindings whose answer is on its way", vitals.writing);
  add("scheduled_total", "Decisions that found a place", vitals.scheduled);
  add("unschedulable_total", "Decisions that found none", vitals.failed);
  add("written_total", "Answers written", vitals.written);
  add("conflicts_total", "Answers that a change of their binding overtook", vitals.conflicts);
  add("failed_writes_total", "Answers that were refused or got no reply", vitals.failed_writes);
  add("lost_events_total", "Events that were dropped or refused", vitals.lost_events);
  add("compared_total", "Answers that the shadow has looked at", vitals.compared);
  add("differences_total", "Those that it has reported", vitals.differences);
  return prometheus::TextSerializer().Serialize(families);
}

net::Response AnswerProbe(std::string_view path, const Vitals& vitals) {
  constexpr std::string_view kText = "text/plain; charset=utf-8";
  if (path == "/metrics") return {200, MetricsOf(vitals), "text/plain; version=0.0.4"};
  if (path == "/readyz" && !vitals.ready) return {503, "the fleet is not current\n", kText};
  if (path == "/readyz" || path == "/healthz") return {200, "ok\n", kText};
  return {404, "there are /healthz, /readyz and /metrics\n", kText};
}

void ServeProbe(const Vitals& vitals, net::Connection& connection) try {
  net::Exchange exchange(connection, 0, std::chrono::seconds(10));
  exchange.ReadHead();
  exchange.Send(AnswerProbe(exchange.path(), vitals), /*last=*/true);
} catch (const std::exception&) {
  // What is no HTTP request gets no reply.
}

}  // namespace

Result<std::shared_ptr<void>> ServeProbes(const std::string& listen, const Vitals& vitals,
                                          const net::Log& log) {
  if (listen.empty()) return std::shared_ptr<void>();
  const std::optional<net::Address> address = net::Address::Parse(listen);
  if (!address) {
    return Status::Invalid(
        "--listen",
        fmt::format("{:?} is not an IP address and a port, such as 127.0.0.1:8472", listen));
  }
  constexpr std::size_t kMostConnections = 32;
  const auto listener = std::make_shared<net::Listener>(
      nullptr, kMostConnections, std::bind_front(ServeProbe, std::cref(vitals)));
  const Result<net::Address> bound = listener->Start(*address);
  if (!bound.ok()) return bound.status();
  log.Write(net::Log::Level::kInfo, "listening", {{"url", "http://" + bound->ToString()}});
  return std::shared_ptr<void>(listener);
}

}  // namespace placement::controller
