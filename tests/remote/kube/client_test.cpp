#include <fmt/format.h>

#include <thread>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/scheduler.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/remote/kube/mock_server.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using std::chrono::milliseconds;

// A call on another thread, while the test plays the server.
class Sending {
 public:
  explicit Sending(const kube::Client& client, const kube::Call& call = {.path = "/x"})
      : thread_([this, &client, call](const std::stop_token& stop) {
          const Result<kube::Response> reply = client.Send(call, stop);
          outcome_ = !reply.ok() ? ErrorOf(reply) : reply->ok() ? reply->body : reply->Problem();
        }) {}

  // The body of a success, or else what went wrong.
  std::string Outcome() {
    thread_.join();
    return outcome_;
  }
  std::string Cancel() {
    thread_.request_stop();
    return Outcome();
  }

 private:
  std::string outcome_;
  std::jthread thread_;
};

// Answers the next request, and returns its token.
std::string TokenOfNext(const MockServer& server, int status) {
  const auto visit = server.Next();
  visit->Reply(status);
  const std::string rest = visit->text().substr(visit->text().find("Bearer ") + 7);
  return rest.substr(0, rest.find('\r'));
}

kube::ExecPlugin ShellPlugin(const std::string& script, const std::string& version = "v1") {
  return {.api_version = "client.authentication.k8s.io/" + version,
          .command = "sh",
          .arguments = {"-c", script}};
}

// A command that prints an ExecCredential, with the shell's variables expanded in `status`.
std::string PrintCredential(const std::string& status, const std::string& version = "v1") {
  return fmt::format(R"(cat <<END
{{"apiVersion": "client.authentication.k8s.io/{}", "kind": "ExecCredential", "status": {{{}}}}}
END)",
                     version, status);
}

TEST_CASE("A call has its method, escaped parameters, body and token", "[kube]") {
  const MockServer server;
  const auto member =
      server.Client({.server = server.url() + "/base/", .token = "abc\n"})->Under("/proxy/");
  Sending call(*member, {.method = "PATCH",
                         .path = "/a/" + kube::PathSegment("b/c?") + "/" + kube::PathSegment(".."),
                         .query = {{"labelSelector", "a in (b),c=&"}},
                         .body = "{}",
                         .content_type = "application/merge-patch+json"});
  const auto visit = server.Next();
  visit->Reply(200, "done");
  CHECK(call.Outcome() == "done");
  CHECK_THAT(visit->text(),
             Catch::Matchers::StartsWith("PATCH /base/proxy/a/b%2Fc%3F/%2E%2E"
                                         "?labelSelector=a%20in%20%28b%29%2Cc%3D%26 HTTP") &&
                 ContainsSubstring("\r\nAuthorization: Bearer abc\r\n") &&
                 ContainsSubstring("\r\nContent-Type: application/merge-patch+json\r\n") &&
                 EndsWith("\r\n\r\n{}"));

  for (const char* path : {"", "api", "/a?b", "/a\r\nb"}) {
    CHECK_THAT(ErrorOf(server.Client()->Send({.path = path})), ContainsSubstring("must start"));
  }
}

TEST_CASE("A credential follows no redirect, and is masked if a server echoes it", "[kube]") {
  const MockServer server;
  const MockServer elsewhere;
  const auto client = server.Client({.token = "CANARY"});
  Sending redirected(*client);
  server.Next()->Reply(307, "", "Location: " + elsewhere.url() + "/\r\n");
  CHECK(redirected.Outcome() == "307 Redirect, which is not followed");
  CHECK(elsewhere.QuietFor(milliseconds(0)));

  Sending echoed(*client);
  server.Next()->Reply(401, R"({"message": "bad \"CANARY\"\u001b"})");
  CHECK(echoed.Outcome() == R"(401 Unauthorized: bad "[token]"\x1b)");
}

TEST_CASE("A proxy is asked for a tunnel, and does not see the token", "[kube]") {
  const MockServer proxy;
  const MockServer server;
  const std::string authority = server.url().substr(7);
  const auto client = proxy.Client({.server = authority,
                                    .tls_server_name = "name.test",
                                    .proxy_url = proxy.url(),
                                    .token = "CANARY"});
  Sending call(*client);
  const auto visit = proxy.Next();
  visit->Reply(403);
  CHECK_THAT(visit->text(),
             Catch::Matchers::StartsWith("CONNECT " + authority) && !ContainsSubstring("CANARY"));
  CHECK_THAT(call.Outcome(), ContainsSubstring("403"));
}

TEST_CASE("A call waits as Retry-After says, within its limits", "[kube]") {
  const MockServer server;
  const auto client = server.Client();
  Sending call(*client, {.path = "/x", .retries = 1});
  SECTION("it tries again") {
    server.Next()->Reply(429, "", "Retry-After: 1\r\n");
    const auto start = std::chrono::steady_clock::now();
    server.Next()->Reply(503, "", "Retry-After: 0\r\n");
    CHECK(std::chrono::steady_clock::now() - start > milliseconds(500));
    CHECK(call.Outcome() == "503 Service Unavailable");
  }
  SECTION("not past its timeout") {
    server.Next()->Reply(429, "", "Retry-After: 31\r\n");
    CHECK(call.Outcome() == "429 Too Many Requests");
  }
  SECTION("not without the header") {
    server.Next()->Reply(500, "<html>");
    CHECK(call.Outcome() == "500 Internal Error");
  }
  SECTION("not once it is cancelled") {
    server.Next()->Reply(429, "", "Retry-After: 25\r\n");
    CHECK(call.Cancel() == "cancelled");
  }
}

TEST_CASE("A call to a server that hangs is cancelled, or times out", "[kube]") {
  const MockServer server;
  const auto client = server.Client();
  Sending call(*client);
  const auto visit = server.Next();
  CHECK(call.Cancel() == "cancelled");
  CHECK(visit->Closed());
  CHECK(ErrorOf(client->Send({.path = "/x", .timeout = milliseconds(50)})) ==
        server.url() + ": no reply in time");
}

TEST_CASE("An exec plugin runs again only after its expiry or a 401", "[kube]") {
  const std::string version = GENERATE("v1", "v1beta1");
  const MockServer server;
  const TempFolder folder;
  kube::ExecPlugin plugin = ShellPlugin(
      R"(cd "$HOME"; printf '%s' "$KUBERNETES_EXEC_INFO$0" >info; echo >>runs; )" +
          PrintCredential(R"x("token": "t$(wc -l <runs)", "expirationTimestamp": "$(cat expiry)")x",
                          version),
      version);
  plugin.arguments.emplace_back(" $HOME;*");
  plugin.environment = {{"HOME", folder.path()}};
  plugin.provide_cluster_info = true;
  plugin.cluster_config = "[1]";
  const auto client = server.Client({.ca = "ca", .exec = plugin});
  const auto tokens = [&](const std::vector<int>& statuses) {
    Sending call(*client);
    std::string seen;
    for (const int status : statuses) seen += TokenOfNext(server, status);
    return seen + call.Outcome();
  };

  folder.Write("expiry", "2001-01-01T00:00:00Z");
  CHECK(tokens({200}) == "t1");
  folder.Write("expiry", "9999-01-01T00:00:00Z");
  CHECK(tokens({200}) == "t2");
  CHECK(tokens({200}) == "t2");
  CHECK(tokens({401, 200}) == "t2t3");
  CHECK(tokens({401, 401}) == "t3t4401 Unauthorized");
  CHECK(folder.Read("info") ==
        fmt::format(R"({{"apiVersion":"client.authentication.k8s.io/{}","kind":"ExecCredential",)"
                    R"("spec":{{"interactive":false,"cluster":{{"server":"{}",)"
                    R"("certificate-authority-data":"Y2E=","config":[1]}}}}}} $HOME;*)",
                    version, server.url()));
}

TEST_CASE("An exec plugin's failure is explained, and its output is not repeated", "[kube]") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"echo CANARY; exit 3", R"(the exec plugin "sh" exited with status 3)"},
      {R"(echo '{"token": "CANARY')", "is not an ExecCredential in JSON"},
      {R"(echo '"CANARY"')", "is not an ExecCredential in JSON"},
      {"yes CANARY", "printed more than 1 MiB"},
      {PrintCredential(R"("token": "CANARY")", "v1beta1"), "apiVersion: must be"},
      {PrintCredential(""), "status: must have a token"},
      {PrintCredential(R"("clientKeyData": "CANARY")"), "status: must have a token"},
      {PrintCredential(R"("token": "CANARY x")"), "status.token: must hold the token alone"},
      {PrintCredential(R"("token": "a", "expirationTimestamp": "CANARY")"), "is not a time"}};
  const MockServer server;
  const auto error_of = [&](const kube::ExecPlugin& plugin) {
    return ErrorOf(server.Client({.exec = plugin})->Send({.path = "/x"}));
  };
  for (const auto& [script, error] : rows) {
    CHECK_THAT(error_of(ShellPlugin(script)),
               ContainsSubstring(error) && !ContainsSubstring("CANARY"));
  }

  kube::ExecPlugin plugin = ShellPlugin("sleep 600");
  const auto client = server.Client({.exec = plugin});
  CHECK(Sending(*client).Cancel() == "cancelled");
  plugin.timeout = milliseconds(50);
  CHECK_THAT(error_of(plugin), EndsWith("did not end within 50 ms"));
  plugin.command = "echo CANARY";
  plugin.install_hint = "Install it.";
  CHECK(error_of(plugin) == R"(the exec plugin "echo" cannot be run: No such file or directory; )"
                            R"(no shell is used, so put its arguments in args; "Install it.")");
  CHECK(server.QuietFor(milliseconds(0)));
}

TEST_CASE("A plugin reaches the client and its configuration through the handle", "[kube]") {
  static const kube::Client* seen = nullptr;
  struct Caller : Permitter {
    void Start(Handle& handle) const override { seen = handle.kube_client(); }
    Verdict Permit(const BindContext& /*context*/) const override { return Verdict::Allow(); }
  };
  const MockServer server;
  SchedulerOptions options{.kube_client = server.Client({.default_namespace = "shop"})};
  options.engine.registry.node["Caller"] = FactoryOf<Caller>();
  options.engine.profile.permitters.emplace_back("Caller");
  const auto scheduler = Scheduler::Create(std::move(options));
  REQUIRE(seen != nullptr);
  CHECK(seen->config().default_namespace == "shop");
  Sending call(*seen);
  server.Next()->Reply(200, "reached");
  CHECK(call.Outcome() == "reached");
}

}  // namespace
}  // namespace placement::testing
