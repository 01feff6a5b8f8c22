#include "placement/kube/client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <map>

#include "placement/document.hpp"
#include "src/remote/kube/endpoint.hpp"
#include "src/remote/kube/exchange.hpp"

namespace placement::kube {
namespace {

std::string PhraseOfStatus(int status) {
  static const std::map<int, std::string_view> kPhrases = {{400, "Bad Request"},
                                                           {401, "Unauthorized"},
                                                           {403, "Forbidden"},
                                                           {404, "Not Found"},
                                                           {409, "Conflict"},
                                                           {410, "Gone"},
                                                           {422, "Invalid"},
                                                           {429, "Too Many Requests"},
                                                           {500, "Internal Error"},
                                                           {502, "Bad Gateway"},
                                                           {503, "Service Unavailable"},
                                                           {504, "Timeout"}};
  if (status / 100 == 3) return fmt::format("{} Redirect, which is not followed", status);
  const auto found = kPhrases.find(status);
  return found == kPhrases.end() ? std::to_string(status)
                                 : fmt::format("{} {}", status, found->second);
}

// False if it was stopped.
bool SleepUnlessStopped(std::chrono::seconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace

std::string PathSegment(std::string_view name) {
  if (name.empty()) return "";
  if (name == "." || name == "..") return name == "." ? "%2E" : "%2E%2E";
  return http::Adopt(curl_easy_escape(nullptr, name.data(), static_cast<int>(name.size())));
}

std::string Response::Problem() const {
  constexpr std::size_t kLongest = 1000;
  io::JsonParser parser;
  const Result<std::string> message =
      io::CatchInputError([&] { return parser.Parse(body, 1)["message"].String(); });
  if (!message.ok() || message->empty()) return PhraseOfStatus(status);
  // Escaped for terminals, but for the quotes that such messages are full of.
  std::string text = fmt::format("{:?}", message->substr(0, kLongest));
  text = text.substr(1, text.size() - 2);
  for (std::size_t at = 0; (at = text.find("\\\"", at)) != std::string::npos;) text.erase(at, 1);
  return fmt::format("{}: {}", PhraseOfStatus(status), text);
}

Result<std::shared_ptr<Client>> Client::Create(Config config) {
  Result<std::shared_ptr<Endpoint>> endpoint = Endpoint::Create(std::move(config));
  if (!endpoint.ok()) return endpoint.status();
  return std::shared_ptr<Client>(new Client(*std::move(endpoint), ""));
}

Client::Client(std::shared_ptr<Endpoint> endpoint, std::string prefix)
    : endpoint_(std::move(endpoint)), prefix_(std::move(prefix)) {}

Client::~Client() = default;

const Config& Client::config() const { return endpoint_->config(); }

std::shared_ptr<Client> Client::Under(const std::string& prefix) const {
  return std::shared_ptr<Client>(
      new Client(endpoint_, prefix_ + prefix.substr(0, prefix.find_last_not_of('/') + 1)));
}

Result<Response> Client::Send(const Call& call, const std::stop_token& stop) const {
  Call attempt = call;
  bool renewed = false;
  while (true) {
    const Result<SharedCredential> credential = endpoint_->credentials().Obtain(stop);
    if (!credential.ok()) return credential.status();
    const auto start = std::chrono::steady_clock::now();
    const auto created = Exchange::Create(*endpoint_, prefix_, attempt, *credential);
    if (!created.ok()) return created.status();
    Exchange& exchange = **created;
    if (Status status = endpoint_->Perform(exchange, stop); !status.ok()) return status;

    std::optional<std::chrono::seconds> wait;
    if (exchange.response().status == 401) {
      const bool renewable = endpoint_->credentials().Reject(*credential);
      if (renewable && !std::exchange(renewed, true)) wait.emplace(0);
    } else if (attempt.retries-- > 0) {
      wait = exchange.retry_after();
    }
    if (!wait) return std::move(exchange.response());
    attempt.timeout -= std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - start + *wait);
    if (attempt.timeout.count() <= 0) return std::move(exchange.response());
    if (!SleepUnlessStopped(*wait, stop)) return Status::Of(Status::Code::kCancelled, "cancelled");
  }
}

}  // namespace placement::kube
