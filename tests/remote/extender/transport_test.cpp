#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "tests/remote/extender/helpers.hpp"
#include "tests/remote/extender/loopback_server.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string Ask(const Extender& extender) { return ErrorOf(extender.Filter(Subject().question())); }
std::string Ask(const HttpExtenderOptions& options) { return Ask(*Connect(options)); }

std::size_t CountConnections(const LoopbackServer& server) {
  std::set<int> ports;
  for (const LoopbackServer::Call& call : server.calls()) ports.insert(call.client_port);
  return ports.size();
}

TEST_CASE("A status other than 200 fails, and a redirect is not followed", "[http]") {
  const int status = GENERATE(201, 307, 404, 500);
  LoopbackServer server;
  server.On("filter", {.body = "{}", .status = status, .location = server.url() + "/moved"});
  server.On("moved", {"{}"});
  CHECK(Ask(server.options()) == fmt::format("the reply has status {}, not 200", status));
  CHECK(server.calls().size() == 1);
}

TEST_CASE("A slow extender fails at its timeout", "[http]") {
  LoopbackServer server;
  server.On("filter", {.body = "{}", .hangs = true});
  HttpExtenderOptions options = server.options();
  options.timeout = std::chrono::milliseconds(50);
  CHECK(Ask(options) == "no reply within 50 ms");
}

TEST_CASE("An extender that is down fails", "[http]") {
  CHECK(Ask({.url_prefix = ClosedUrl(), .filter_verb = "filter"}) == "cannot connect");
}

TEST_CASE("A reply may reach the cap but not pass it", "[http]") {
  const bool chunked = GENERATE(false, true);
  LoopbackServer server;
  HttpExtenderOptions options = server.options();
  options.max_reply_bytes = 100'000;
  const auto extender = Connect(options);
  server.On("filter", {.body = "{}" + std::string(99'999, ' '), .chunked = chunked});
  CHECK(Ask(*extender) == "the reply is over 100000 bytes");
  server.On("filter", {.body = "{}" + std::string(99'998, ' '), .chunked = chunked});
  CHECK(Ask(*extender) == "ok");
}

TEST_CASE("Calls from many threads share a few connections", "[http]") {
  const auto thread_count = GENERATE(std::size_t{1}, std::size_t{4});
  LoopbackServer server;
  server.On("filter", {"{}"});
  const auto extender = Connect(server.options());
  std::atomic<std::size_t> answered = 0;
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < thread_count; ++i) {
    threads.emplace_back([&] {
      for (int call = 0; call < 25; ++call) answered += Ask(*extender) == "ok" ? 1U : 0U;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(answered == 25 * thread_count);
  CHECK(CountConnections(server) <= thread_count);
}

TEST_CASE("An extender's name leaves out its password", "[http]") {
  const LoopbackServer server;
  HttpExtenderOptions options = server.options();
  options.url_prefix.insert(std::string_view("http://").size(), "user:secret@");
  CHECK(Connect(options)->traits().name == server.url());
}

TEST_CASE("Options that cannot work are refused before any call", "[http]") {
  const LoopbackServer server;
  const TempFolder folder;
  const std::string url = server.url();
  const std::string address = url.substr(url.find("127"));
  struct Row {
    HttpExtenderOptions options;
    std::string error;
  };
  const std::vector<Row> rows = {
      {{}, "urlPrefix: is not an http or https URL"},
      {{.url_prefix = address}, "urlPrefix: "},
      {{.url_prefix = "ftp://" + address}, "urlPrefix: "},
      {{.url_prefix = "file://" + folder.path()}, "urlPrefix: "},
      {{.url_prefix = url, .prioritize_verb = "p", .weight = 0}, "weight: is 0"},
      {{.url_prefix = url, .timeout = {}}, "httpTimeout: must be positive"},
      {{.url_prefix = url, .tls = {.insecure = true, .ca_data = "x"}}, "tlsConfig.insecure: "},
      {{.url_prefix = url, .tls = {.cert_data = "x"}}, "give a certificate and its key"},
      {{.url_prefix = url, .tls = {.ca_file = folder.path() + "/none"}}, "tlsConfig.caFile: "},
  };
  for (const Row& row : rows) {
    CHECK_THAT(ErrorOf(MakeHttpExtender(row.options)), ContainsSubstring(row.error));
  }
  CHECK(server.calls().empty());
}

// Throwaway self-signed certificates, each its own authority.
class Certificates : public TempFolder {
 public:
  Certificates() {
    Make("server", "IP:127.0.0.1");
    Make("named", "DNS:extender.localhost");
    Make("client", "DNS:client.localhost");
  }

  [[nodiscard]] std::string operator[](const std::string& name) const {
    return path() + "/" + name;
  }

 private:
  void Make(const std::string& name, const std::string& subject) const {
    const std::string command = fmt::format(
        "cd '{0}' && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        "-subj /CN={1} -addext subjectAltName={2} -keyout {1}.key -out {1}.crt 2>log",
        path(), name, subject);
    const int status = std::system(command.c_str());
    INFO(Read("log"));
    REQUIRE(status == 0);
  }
};

TEST_CASE("TLS checks both ends", "[http]") {
  const Certificates files;
  const auto ask = [](LoopbackServer& server, const HttpExtenderOptions::Tls& tls) {
    server.On("filter", {"{}"});
    HttpExtenderOptions options = server.options();
    options.tls = tls;
    return Ask(options);
  };

  SECTION("the server is verified unless insecure is set") {
    LoopbackServer server({files["server.crt"], files["server.key"]});
    CHECK_THAT(ask(server, {}), ContainsSubstring("certificate"));
    CHECK_THAT(ask(server, {.ca_file = files["client.crt"]}), ContainsSubstring("certificate"));
    CHECK(server.calls().empty());
    CHECK(ask(server, {.insecure = true}) == "ok");
    CHECK(ask(server, {.ca_file = files["server.crt"]}) == "ok");
    CHECK(ask(server, {.ca_file = files["client.crt"], .ca_data = files.Read("server.crt")}) ==
          "ok");
  }
  SECTION("serverName replaces the host in that check alone") {
    LoopbackServer server({files["named.crt"], files["named.key"]});
    CHECK_THAT(ask(server, {.ca_file = files["named.crt"]}), ContainsSubstring("certificate"));
    CHECK(ask(server, {.server_name = "extender.localhost", .ca_file = files["named.crt"]}) ==
          "ok");
    CHECK("https://" + server.calls().at(0).host == server.url());
  }
  SECTION("the client shows its certificate, from files or from data") {
    LoopbackServer server({files["server.crt"], files["server.key"], files["client.crt"]});
    const std::string ca = files["server.crt"];
    CHECK(ask(server, {.ca_file = ca}) != "ok");
    CHECK(server.calls().empty());
    CHECK(ask(server,
              {.ca_file = ca, .cert_file = files["client.crt"], .key_file = files["client.key"]}) ==
          "ok");
    CHECK(ask(server, {.ca_file = ca,
                       .cert_data = files.Read("client.crt"),
                       .key_data = files.Read("client.key")}) == "ok");
  }
}

}  // namespace
}  // namespace placement::testing
