#include "src/frontends/service/service.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "src/frontends/service/access.hpp"
#include "src/frontends/service/documents.hpp"
#include "src/frontends/service/gate.hpp"
#include "src/frontends/service/metrics.hpp"
#include "src/frontends/service/routes.hpp"
#include "src/remote/net/server/exchange.hpp"
#include "src/remote/net/server/listener.hpp"
#include "src/remote/net/server/reloaded.hpp"

namespace placement::service {
namespace {

using namespace std::chrono_literals;
using Level = net::Log::Level;

// Longer than Go's and curl's, so that it is the client who closes, and no call meets a closing.
constexpr std::chrono::seconds kIdleTimeout = 150s;

constexpr std::string_view kHealth = "/healthz";
constexpr std::string_view kReadiness = "/readyz";
constexpr std::string_view kMetrics = "/metrics";

int StatusOf(frontend::Reply::Code code) {
  using enum frontend::Reply::Code;
  switch (code) {
    case kOk:
      return 200;

    case kNotFound:
      return 404;
    case kConflict:
      return 409;
    case kTooLarge:
      return 413;
    case kCancelled:
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    case kInternal:
      return 500;
    default:
      return 400;
  }
}

std::string_view CodeOf(int status) {
  switch (status) {
    case 400:
      return "Invalid";
    case 401:
      return "Unauthorized";
    case 403:
      return "Forbidden";
    case 404:
      return "NotFound";
    case 405:
      return "MethodNotAllowed";
    case 408:
      return "Timeout";
    case 409:
      return "Conflict";
    case 413:
    case 431:
      return "TooLarge";
    case 503:
      return "Unavailable";
    case 504:
      return "DeadlineExceeded";
    default:
      return "Internal";
  }
}

// Where a path leads. Its name is fit for a metric's label.
struct Target {
  std::string_view name = "other";
  std::string_view method;  // Empty if it leads nowhere.
  const Route* route = nullptr;
  const Document* document = nullptr;

  [[nodiscard]] bool probe() const { return name == kHealth || name == kReadiness; }
};

Target TargetOf(std::string_view path) {
  for (const Route& route : Routes()) {
    if (route.path == path) return {route.path, route.method, &route};
  }
  for (const std::string_view own : {kHealth, kReadiness, kMetrics}) {
    if (own == path) return {own, "GET"};
  }
  for (const Document& document : Documents()) {
    if (document.path == path) return {document.path, "GET", nullptr, &document};
  }
  return {};
}

net::Response ErrorResponse(int status, std::string_view message, const Target& target) {
  net::Response response{.status = status,
                         .body = frontend::ErrorJson(CodeOf(status), message) + "\n"};
  if (status == 401) response.headers = "WWW-Authenticate: Bearer\r\n";
  if (status == 405) response.headers = fmt::format("Allow: {}\r\n", target.method);
  if (status == 503) response.headers = "Retry-After: 1\r\n";
  return response;
}

// `curl -d @file` drops line breaks, which JSON survives. YAML does not, and after a comment it
// would read as an empty document.
std::string ReadIntactBody(net::Exchange& exchange) {
  std::string body = exchange.ReadBody();
  const std::size_t start = body.find_first_not_of(" \t\xEF\xBB\xBF");
  if (exchange.Header("Content-Type") == "application/x-www-form-urlencoded" &&
      start != std::string::npos && body[start] != '{' && body[start] != '[' &&
      body.find('\n') == std::string::npos) {
    throw net::HttpError(
        400,
        "the body is one line and not JSON; curl -d drops the line breaks of YAML, so "
        "use --data-binary @FILE");
  }
  return body;
}

Level LevelOf(int status, const Target& target) {
  if (status == 500) return Level::kError;
  if (status == 200 || target.probe()) return Level::kDebug;
  return status == 503 ? Level::kWarning : Level::kInfo;
}

}  // namespace

class Service::Impl {
 public:
  Impl(ServiceOptions options, frontend::Session& session, const net::Log& log,
       std::function<bool()> ready, Access access, std::function<net::TlsContext()> tls)
      : options_(std::move(options)),
        session_(session),
        log_(log),
        ready_(std::move(ready)),
        access_(std::move(access)),
        gate_(options_.max_calls, options_.max_heavy_calls),
        listener_(std::move(tls), options_.max_connections, std::bind_front(&Impl::Serve, this)) {}

  Status Listen(const net::Address& address) {
    const Result<net::Address> bound = listener_.Start(address);
    if (!bound.ok()) return bound.status();
    const char* const scheme = options_.tls.certificate.empty() ? "http" : "https";
    log_.Write(Level::kInfo, "listening",
               {{"url", fmt::format("{}://{}", scheme, bound->ToString())}});
    return {};
  }

  void Drain() {
    gate_.Close();
    log_.Write(Level::kInfo, "draining", {{"calls", static_cast<std::int64_t>(gate_.in_flight())}});
    if (!gate_.AwaitEmpty(options_.drain_timeout)) {
      gate_.StopCalls();
      log_.Write(Level::kWarning, "cancelling the calls that remain");
      gate_.AwaitEmpty(2s);  // For them to say so.
    }
    listener_.Stop();
  }

 private:
  void Serve(net::Connection& connection) {
    try {
      if (!connection.Handshake(net::Connection::In(options_.client_timeout))) {
        const std::string error = net::TakeTlsError();
        if (error.empty()) return;  // It only hung up, as a TCP probe does.
        log_.Write(Level::kInfo, "TLS handshake failed",
                   {{"peer", connection.peer().ToString()}, {"error", error}});
        return;
      }
      do {
        if (connection.unread().empty() && !connection.Receive(net::Connection::In(kIdleTimeout)))
          return;
      } while (ServeOne(connection));
      connection.Linger(net::Connection::In(2s));
    } catch (const std::exception& error) {
      log_.Write(Level::kError, "connection failed", {{"error", error.what()}});
    }
  }

  // Returns whether the connection goes on.
  bool ServeOne(net::Connection& connection) {
    const auto start = std::chrono::steady_clock::now();
    net::Exchange exchange(connection, options_.max_body, options_.client_timeout);
    Target target;
    std::optional<Gate::Pass> pass;  // Held until the reply is sent.
    net::Response response;
    std::string problem;
    try {
      exchange.ReadHead();
      target = TargetOf(exchange.path());
      response = Answer(connection, exchange, target, pass);
    } catch (const std::exception& error) {
      const auto* const refusal = dynamic_cast<const net::HttpError*>(&error);
      problem = error.what();
      target = TargetOf(exchange.path());  // A head that was refused may have got that far.
      response = ErrorResponse(refusal != nullptr ? refusal->status() : 500, problem, target);
    }

    const auto time = std::chrono::steady_clock::now() - start;
    metrics_.CountCall(target.name, response.status, time);
    if (const Level level = LevelOf(response.status, target); log_.Wants(level)) {
      log_.Write(level, "call",
                 {{"method", exchange.method()},
                  {"path", exchange.path()},
                  {"status", response.status},
                  {"micros", time / 1us},
                  {"peer", connection.peer().ToString()},
                  {"error", problem}});
    }
    const bool again = exchange.Send(response, gate_.closed());
    connection.Rest();
    return again;
  }

  net::Response Answer(net::Connection& connection, net::Exchange& exchange, const Target& target,
                       std::optional<Gate::Pass>& pass) {
    if (!target.probe() && target.document == nullptr)
      access_.Check(exchange, connection.certified());
    if (target.method.empty())
      throw net::HttpError(404, fmt::format("there is no route {:?}", exchange.path()));
    if ((exchange.method() == "HEAD" ? "GET" : exchange.method()) != target.method)
      throw net::HttpError(405, fmt::format("{} takes {}", target.name, target.method));
    if (target.document != nullptr) {
      const Query none(exchange.query(), {});
      return {.body = std::string(target.document->json)};
    }
    if (target.route == nullptr) return AnswerOwn(target.name, exchange.query());

    const Route& route = *target.route;
    const Query query(exchange.query(), route.parameters);
    RequireFleet();
    pass.emplace(gate_, IsHeavy(route, query), connection);
    if (!connection.Claim()) throw net::HttpError(503, "there are too many connections");
    Call call{.session = session_,
              .query = query,
              .body = ReadIntactBody(exchange),
              .idempotency_key = exchange.Header("Idempotency-Key"),
              .deadline = Deadline::After(
                  query.Seconds("timeoutSeconds")
                      .value_or(route.heavy ? options_.whatif_timeout : options_.timeout),
                  pass->stop_token())};
    frontend::Reply reply = route.answer(call);
    if (!reply.ok()) throw net::HttpError(StatusOf(reply.code), reply.message);
    metrics_.CountDecisions(reply.scheduled, reply.unschedulable);
    reply.json += '\n';
    return {.body = std::move(reply.json)};
  }

  // The routes that say how the service itself is.
  net::Response AnswerOwn(std::string_view name, std::string_view query) const {
    std::ignore = Query(query, {});
    if (name == kMetrics) {
      return {.body = metrics_.Render({.fleet = session_.scheduler().cache().GetSnapshot(),
                                       .ready = !gate_.closed() && ready_(),
                                       .connections = listener_.connection_count(),
                                       .calls = gate_.in_flight()}),
              .content_type = "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (name == kReadiness) {
      if (gate_.closed()) throw net::HttpError(503, "the service is shutting down");
      RequireFleet();
    }
    return {.body = "ok\n", .content_type = "text/plain; charset=utf-8"};
  }

  void RequireFleet() const {
    if (!ready_()) throw net::HttpError(503, "the fleet is still loading");
  }

  const ServiceOptions options_;
  frontend::Session& session_;
  const net::Log& log_;
  const std::function<bool()> ready_;
  const Access access_;
  Gate gate_;
  Metrics metrics_;

  net::Listener listener_;  // Last, so that it stops first.
};

Service::Service(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Service::~Service() = default;

Result<std::unique_ptr<Service>> Service::Start(const ServiceOptions& options,
                                                frontend::Session& session, const net::Log& log,
                                                std::function<bool()> ready) {
  const Result<net::Address> address = CheckOptions(options);
  if (!address.ok()) return address.status();
  const Result<Access> access = Access::Create(options);
  if (!access.ok()) return access.status();
  const net::TlsFiles& files = options.tls;
  const auto tls = net::Reloaded<net::TlsContext>({files.certificate, files.key, files.client_ca},
                                                  std::bind_front(net::MakeTlsContext, files));
  if (!tls.ok()) return tls.status();
  auto impl = std::make_unique<Impl>(options, session, log, std::move(ready), *access, *tls);
  if (const Status status = impl->Listen(*address); !status.ok()) return status;
  return std::unique_ptr<Service>(new Service(std::move(impl)));
}

void Service::Drain() { impl_->Drain(); }

}  // namespace placement::service
