#include "tests/remote/extender/loopback_server.hpp"

#include <httplib.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace placement::testing {

struct LoopbackServer::Impl {
  std::unique_ptr<httplib::Server> server;
  std::string url;
  std::thread listener;

  std::mutex mutex;
  std::condition_variable changed;
  bool closing = false;
  std::map<std::string, Reply> replies;
  std::vector<Call> calls;

  void Serve(const httplib::Request& request, httplib::Response& response) {
    std::unique_lock lock(mutex);
    calls.push_back({.path = request.path,
                     .body = request.body,
                     .content_type = request.get_header_value("Content-Type"),
                     .cluster = request.get_header_value("Placement-Cluster"),
                     .host = request.get_header_value("Host"),
                     .client_port = request.remote_port});
    const auto found = replies.find(request.path);
    const Reply reply = found == replies.end() ? Reply{.status = 404} : found->second;
    if (reply.hangs) changed.wait(lock, [&] { return closing; });
    response.status = reply.status;
    if (!reply.location.empty()) response.set_header("Location", reply.location);
    if (!reply.chunked) {
      response.set_content(reply.body, "application/json");
      return;
    }
    response.set_chunked_content_provider(
        "application/json", [body = reply.body](std::size_t /*offset*/, httplib::DataSink& sink) {
          sink.write(body.data(), body.size());
          sink.done();
          return true;
        });
  }
};

LoopbackServer::LoopbackServer(const Tls& tls) : impl_(std::make_unique<Impl>()) {
  if (tls.cert.empty()) {
    impl_->server = std::make_unique<httplib::Server>();
  } else {
    impl_->server = std::make_unique<httplib::SSLServer>(
        tls.cert.c_str(), tls.key.c_str(), tls.client_ca.empty() ? nullptr : tls.client_ca.c_str());
  }
  httplib::Server& server = *impl_->server;
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(1000);
  server.Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
    impl_->Serve(request, response);
  });
  const int port = server.bind_to_any_port("127.0.0.1");
  if (port <= 0) throw std::runtime_error("cannot listen on 127.0.0.1");
  impl_->url = (tls.cert.empty() ? "http" : "https") + ("://127.0.0.1:" + std::to_string(port));
  impl_->listener = std::thread([&server] { server.listen_after_bind(); });
  // stop() does nothing to a server that has not started yet.
  while (!server.is_running()) std::this_thread::yield();
}

LoopbackServer::~LoopbackServer() {
  {
    const std::scoped_lock lock(impl_->mutex);
    impl_->closing = true;
  }
  impl_->changed.notify_all();
  impl_->server->stop();
  impl_->listener.join();
}

void LoopbackServer::On(const std::string& verb, Reply reply) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->replies["/" + verb] = std::move(reply);
}

std::string LoopbackServer::url() const { return impl_->url; }

HttpExtenderOptions LoopbackServer::options() const {
  return {.url_prefix = url(),
          .filter_verb = "filter",
          .prioritize_verb = "prioritize",
          .preempt_verb = "preempt",
          .bind_verb = "bind",
          .node_cache_capable = true};
}

std::vector<LoopbackServer::Call> LoopbackServer::calls() const {
  const std::scoped_lock lock(impl_->mutex);
  return impl_->calls;
}

}  // namespace placement::testing
