#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "tests/live/harness.hpp"
#include "tests/remote/kube/recorder.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

kube::Config ConfigAt(const std::string& kubeconfig) {
  const Result<kube::Config> config = kube::LoadConfig({.kubeconfig = kubeconfig});
  REQUIRE(ErrorOf(config) == "ok");
  return *config;
}

std::shared_ptr<kube::Client> ClientOf(const kube::Config& config) {
  const auto client = kube::Client::Create(config);
  REQUIRE(ErrorOf(client) == "ok");
  return *client;
}

// The user that the server sees, or else what went wrong.
std::string WhoIs(const kube::Client& client) {
  const Result<kube::Response> reply =
      client.Send({.method = "POST",
                   .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                   .body = "{}"});
  if (!reply.ok()) return ErrorOf(reply);
  return reply->ok() ? FieldOf(reply->body, "status.userInfo.username") : reply->Problem();
}

// The path of ConfigMaps in a new namespace, which has one of each name.
std::string NewConfigMaps(const std::string& space, const std::vector<std::string>& names) {
  const auto named = [](const std::string& name) { return "metadata: {name: " + name + "}"; };
  Shared().Create("/api/v1/namespaces", named(space));
  std::string path = "/api/v1/namespaces/" + space + "/configmaps";
  for (const std::string& name : names) Shared().Create(path, named(name));
  return path;
}

TEST_CASE("The server accepts certificates, tokens and token files", "[client]") {
  ApiServer& server = Shared();
  const auto alice = ClientOf(ConfigAt(server.KubeconfigFor("alice")));
  CHECK(WhoIs(*alice) == "alice");
  CHECK_THAT(kube::List(*alice, {.path = "/api/v1/nodes"}, [](const kube::Item&) {}).ToString(),
             Catch::Matchers::StartsWith(
                 R"(/api/v1/nodes: 403 Forbidden: nodes is forbidden: User "alice" cannot list)"));
  const std::string account = "system:serviceaccount:signin:one";
  CHECK(WhoIs(*ClientOf(ConfigAt(server.KubeconfigFor(account)))) == account);
  CHECK(WhoIs(*ClientOf(ConfigAt(server.KubeconfigWith("{token: wrong}")))) ==
        "401 Unauthorized: Unauthorized");

  server.folder().Write("token", server.TokenFor("signin", "one") + "\n");
  const auto rotating = ClientOf(ConfigAt(server.KubeconfigWith("{tokenFile: token}")));
  CHECK(WhoIs(*rotating) == account);
  server.folder().Write("token", server.TokenFor("signin", "two"));
  CHECK(WhoIs(*rotating) == "system:serviceaccount:signin:two");
}

TEST_CASE("Certificates and tokens are read again when they change", "[client]") {
  ApiServer& server = Shared();
  server.Certify("renewed", "/CN=first");
  const auto certified = ClientOf(ConfigAt(
      server.KubeconfigWith("{client-certificate: renewed.crt, client-key: renewed.key}")));
  CHECK(WhoIs(*certified) == "first");
  server.Certify("renewed", "/CN=second");
  CHECK(Await([&] { return WhoIs(*certified) == "second"; }));

  const std::string kubeconfig = server.KubeconfigWith("{token: expired}");
  const auto with_token = ClientOf(ConfigAt(kubeconfig));
  CHECK(WhoIs(*with_token) == "401 Unauthorized: Unauthorized");
  std::filesystem::rename(server.KubeconfigFor("system:serviceaccount:signin:one"), kubeconfig);
  CHECK(WhoIs(*with_token) == "system:serviceaccount:signin:one");
}

TEST_CASE("The server accepts what an exec plugin prints, as it changes", "[client]") {
  ApiServer& server = Shared();
  const auto print = [&](const std::string& status) {
    return server.folder().Write("credential", fmt::format(R"({{"kind": "ExecCredential",
        "apiVersion": "client.authentication.k8s.io/v1",
        "status": {{{}, "expirationTimestamp": "2001-01-01T00:00:00Z"}}}})",
                                                           status));
  };
  const std::string file =
      print(fmt::format(R"("token": "{}")", server.TokenFor("signin", "exec")));
  const auto client = ClientOf(ConfigAt(server.KubeconfigWith(fmt::format(
      "{{exec: {{apiVersion: client.authentication.k8s.io/v1, command: cat, args: [{}]}}}}",
      file))));
  CHECK(WhoIs(*client) == "system:serviceaccount:signin:exec");

  // A kept connection must not carry the earlier identity over.
  for (const std::string user : {"bob", "carol"}) {
    server.Certify(user, "/CN=" + user);
    print(fmt::format(R"("clientCertificateData": {:?}, "clientKeyData": {:?})",
                      server.folder().Read(user + ".crt"), server.folder().Read(user + ".key")));
    CHECK(WhoIs(*client) == user);
  }
}

TEST_CASE("The server's certificate is verified", "[client]") {
  kube::Config config = ConfigAt(Shared().kubeconfig());
  config.tls_server_name = "apiserver.test";
  CHECK(WhoIs(*ClientOf(config)) == "admin");

  SECTION("against its name") { config.tls_server_name = "other.test"; }
  SECTION("against the system's authorities") { config.ca.clear(); }
  SECTION("against the authority that was given") {
    Shared().Certify("other-ca", "/CN=other-ca", false);
    config.ca = Shared().folder().Read("other-ca.crt");
  }
  CHECK_THAT(WhoIs(*ClientOf(config)),
             Catch::Matchers::EndsWith("check certificate-authority and tls-server-name"));
}

TEST_CASE("A list goes page by page, even past a token that expires", "[client]") {
  const std::string path = NewConfigMaps("paging", {"b", "c", "d", "e", "f"});
  Told visited;
  const auto visit = [&](const kube::Item& item) {
    CHECK(item.object.kind() == "ConfigMap");
    visited.push_back(FieldOf(item.json, "metadata.name"));
    if (visited.size() > 1) return;
    // Only a list that starts again can see this one.
    Shared().Create(path, "metadata: {name: a}");
    Shared().Compact();
  };
  CHECK(kube::List(*Shared().client(), {.path = path, .page_size = 2}, visit).ToString() == "ok");
  CHECK(visited == Told{"b", "c", "a", "d", "e", "f"});
  CHECK(kube::List(*Shared().client(), {.path = "/apis/none.test/v1/things"}, visit).code() ==
        Status::Code::kNotImplemented);
}

TEST_CASE("A watch outlives compaction and a restart of the server", "[client]") {
  ApiServer& server = Shared();
  const std::string path = NewConfigMaps("watching", {"a", "b", "c"});
  kube::Watcher watcher({.last_backoff = std::chrono::milliseconds(250)});

  // Changes things between the list and the watch, and then erases that history.
  struct Meddler : Recorder {
    std::function<void()> once;
    void InSync(bool exists) override {
      if (once) std::exchange(once, nullptr)();
      Recorder::InSync(exists);
    }
  };
  const auto sink = std::make_shared<Meddler>();
  sink->once = [&] {
    server.Delete(path + "/a");
    server.Patch(path + "/b", R"({"data": {"n": "1"}})");
    server.Patch(path + "/b", R"({"data": {"n": "2"}})");
    server.Compact();
  };
  const auto watch = watcher.Watch(server.client(), {.path = path, .page_size = 2}, sink);
  CHECK(sink->Until("sync") == Told{"+a", "+b", "+c", "sync"});
  CHECK(sink->Until("sync") == Told{"+b", "-a", "sync"});
  server.Create(path, "metadata: {name: d}");
  CHECK(sink->Until("+d") == Told{"+d"});

  // This one comes from the server's cache, which a restart empties.
  const std::string secrets = "/api/v1/namespaces/watching/secrets";
  server.Create(secrets, "metadata: {name: s}");
  const auto cached = std::make_shared<Recorder>();
  const auto cached_watch = watcher.Watch(server.client(), {.path = secrets}, cached);
  CHECK(cached->Until("sync") == Told{"+s", "sync"});
  server.Delete(path + "/c");
  CHECK(sink->Until("-c") == Told{"-c"});

  server.Stop();
  CHECK(sink->Until("trouble") == Told{"trouble"});
  server.Start();
  for (Recorder* each : {static_cast<Recorder*>(sink.get()), cached.get()}) {
    Told told = each->Until("sync");
    std::erase(told, "trouble");
    CHECK(told == Told{"sync"});
  }
  server.Delete(path + "/d");
  server.Delete(secrets + "/s");
  CHECK(sink->Until("-d") == Told{"-d"});
  CHECK(cached->Until("-s") == Told{"-s"});
}

}  // namespace
}  // namespace placement::testing
