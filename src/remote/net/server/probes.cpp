#include "src/remote/net/server/probes.hpp"

#include <prometheus/text_serializer.h>

#include <utility>

#include "src/remote/net/server/exchange.hpp"
#include "src/remote/net/server/listener.hpp"

namespace placement::net {
namespace {

std::string MetricsOf(const Probes& probes) {
  using prometheus::MetricType;
  std::vector<prometheus::MetricFamily> families;
  for (const auto& [name, help, value] : probes.metrics()) {
    prometheus::ClientMetric metric;
    metric.gauge.value = metric.counter.value = static_cast<double>(value);
    families.push_back({probes.prefix + name,
                        help,
                        name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge,
                        {metric}});
  }
  return prometheus::TextSerializer().Serialize(families);
}

Response AnswerProbe(std::string_view path, const Probes& probes) {
  constexpr std::string_view kText = "text/plain; charset=utf-8";
  if (path == "/metrics") return {200, MetricsOf(probes), "text/plain; version=0.0.4"};
  if (path == "/readyz" && !probes.ready()) return {503, "the fleet is not current\n", kText};
  if (path == "/readyz" || path == "/healthz") return {200, "ok\n", kText};
  return {404, "no such path; use /healthz, /readyz or /metrics\n", kText};
}

void ServeProbe(const Probes& probes, Connection& connection) try {
  Exchange exchange(connection, 0, std::chrono::seconds(10));
  exchange.ReadHead();
  exchange.Send(AnswerProbe(exchange.path(), probes), /*last=*/true);
} catch (const std::exception&) {
  // What is no HTTP request gets no reply.
}

}  // namespace

Result<std::shared_ptr<void>> ServeProbes(const std::string& listen, Probes probes,
                                          const Log& log) {
  if (listen.empty()) return std::shared_ptr<void>();
  const Result<Address> address = Address::ParseOption(listen, 8472);
  if (!address.ok()) return address.status();
  constexpr std::size_t kMostConnections = 32;
  const auto listener = std::make_shared<Listener>(nullptr, kMostConnections,
                                                   std::bind_front(ServeProbe, std::move(probes)));
  const Result<Address> bound = listener->Start(*address);
  if (!bound.ok()) return bound.status();
  log.Write(Log::Level::kInfo, "listening", {{"url", "http://" + bound->ToString()}});
  return std::shared_ptr<void>(listener);
}

}  // namespace placement::net
