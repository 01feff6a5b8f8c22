#include <fmt/format.h>

#include <cstdlib>

#include "placement/kube/client.hpp"
#include "src/formats/text/base64.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

// A home with nothing in it, so that no test can come upon real credentials.
struct EmptyHome : TempFolder {
  EmptyHome() {
    setenv("HOME", path().c_str(), 1);
    unsetenv("KUBECONFIG");
    unsetenv("KUBERNETES_SERVICE_HOST");
  }

  Result<kube::Config> Load(const std::string& context = "") const {
    return kube::LoadConfig({.context = context, .service_account_folder = path() + "/account"});
  }
};

std::string KubeconfigText(const std::string& cluster, const std::string& user) {
  return fmt::format(R"(current-context: c
contexts: [{{name: c, context: {{cluster: k, user: u}}}}]
clusters: [{{name: k, cluster: {}}}]
users: [{{name: u, user: {}}}])",
                     cluster, user);
}

TEST_CASE("The files of $KUBECONFIG are merged, and each resolves its own paths", "[kube]") {
  const EmptyHome home;
  home.Write("two/ca.pem", "-----BEGIN ca");
  const std::string one =
      home.Write("one/config", fmt::format(R"(
current-context: first
clusters: null
contexts: [{{name: first, context: {{cluster: k, user: u, namespace: shop}}}}]
users:
- name: u
  user:
    tokenFile: token
    client-certificate-data: {}
    client-key: overridden
    client-key-data: {}
)",
                                           io::EncodeBase64("-----BEGIN certificate"),
                                           io::EncodeBase64("-----BEGIN key")));
  const std::string two = home.Write("two/config",
                                     "\xEF\xBB\xBF"
                                     R"({
 "current-context": "second",
 "contexts": [{"name": "second", "context": {"cluster": "k", "user": "v"}}],
 "clusters": [{"name": "k", "cluster": {"server": "https://k.test", "tls-server-name": "n",
   "certificate-authority": "ca.pem", "proxy-url": "http://p.test", "insecure-skip-tls-verify": false,
   "extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"a": [1, true]}}]}}],
 "users": [{"name": "u", "user": {"token": "loses"}},
   {"name": "v", "user": {"exec": {"apiVersion": "client.authentication.k8s.io/v1",
    "command": "bin/login", "args": ["x"], "env": [{"name": "A", "value": "b"}]}}},
   {"name": "unused", "user": {"username": "is not judged"}}]})");
  setenv("KUBECONFIG", fmt::format(":{}/missing:{}::{}", home.path(), one, two).c_str(), 1);

  const Result<kube::Config> first = home.Load();
  REQUIRE(ErrorOf(first) == "ok");
  CHECK(first->server == "https://k.test");
  CHECK(first->tls_server_name == "n");
  CHECK(first->proxy_url == "http://p.test");
  CHECK(first->default_namespace == "shop");
  CHECK(first->ca == "-----BEGIN ca");
  CHECK(first->client_certificate == "-----BEGIN certificate");
  CHECK(first->client_key == "-----BEGIN key");
  CHECK(first->token.empty());
  CHECK(first->token_file == home.path() + "/one/token");

  const kube::ExecPlugin plugin = home.Load("second")->exec.value();
  CHECK(plugin.command == home.path() + "/two/bin/login");
  CHECK(plugin.arguments == std::vector<std::string>{"x"});
  CHECK(plugin.environment.at(0).second == "b");
  CHECK(plugin.cluster_config == R"({"a":[1,true]})");

  CHECK(ErrorOf(home.Load("third")) ==
        one + ", " + two + R"(: there is no context "third"; there are: "first", "second")");
  CHECK(ErrorOf(kube::LoadConfig({.kubeconfig = one})) ==
        one + R"(: there is no cluster "k"; there are none)");
}

TEST_CASE("$KUBECONFIG comes before a pod's account, and that before the home's file", "[kube]") {
  const EmptyHome home;
  CHECK_THAT(ErrorOf(home.Load()), Catch::Matchers::ContainsSubstring("name a kubeconfig"));
  home.Write(".kube/config", KubeconfigText("{server: home.test}", "{}"));
  setenv("KUBERNETES_SERVICE_HOST", "::1", 1);
  setenv("KUBERNETES_SERVICE_PORT", "443", 1);
  CHECK(home.Load()->server == "home.test");

  const std::string token = home.Write("account/token", "t");
  home.Write("account/ca.crt", "ca");
  home.Write("account/namespace", "karmada-system");
  const kube::Config pod = *home.Load();
  CHECK(pod.server == "https://[::1]:443");
  CHECK(pod.token_file == token);
  CHECK(pod.ca == "ca");
  CHECK(pod.default_namespace == "karmada-system");
  CHECK(home.Load("c")->server == "home.test");

  setenv("KUBECONFIG", home.Write("named", KubeconfigText("{server: named.test}", "{}")).c_str(),
         1);
  CHECK(home.Load()->server == "named.test");
  setenv("KUBECONFIG", (home.path() + "/missing").c_str(), 1);
  CHECK_THAT(ErrorOf(home.Load()), Catch::Matchers::StartsWith("$KUBECONFIG: names no file"));
  setenv("KUBECONFIG", KubeconfigText("{}", "{token: CANARY}").c_str(), 1);
  CHECK(ErrorOf(home.Load()) == "$KUBECONFIG: must be the path of a file, not its content");
}

TEST_CASE("A kubeconfig is read again for the same server alone", "[kube]") {
  const EmptyHome home;
  const auto write = [&](const std::string& server, const std::string& token) {
    return home.Write("config",
                      KubeconfigText("{server: " + server + "}", "{token: " + token + "}"));
  };
  const Result<kube::Config> config = kube::LoadConfig({write("one.example", "first")});
  write("one.example", "second");
  CHECK(config->reload()->token == "second");
  write("two.example", "third");
  CHECK_FALSE(config->reload().ok());
}

TEST_CASE("A kubeconfig that cannot be honoured is refused, and no secret is repeated", "[kube]") {
  struct Row {
    const char* user;
    const char* error;
    const char* cluster = "{server: k.test}";
  };
  const std::vector<Row> rows = {
      {"{}",
       "insecure-skip-tls-verify: is not supported, as certificates are always verified; give",
       "{server: k.test, insecure-skip-tls-verify: true}"},
      {"{}", "expected true or false", "{server: k.test, insecure-skip-tls-verify: CANARY}"},
      {"{}", "clusters[0].cluster.server: is required", "{}"},
      {"{auth-provider: {config: {id-token: CANARY}}}", "auth-provider: is not supported; use"},
      {"{username: a, password: CANARY}", "basic authentication is not supported; use"},
      {"{token: CANARY, as-groups: [b]}", "as-groups: impersonation is not supported"},
      {"{token-file: CANARY}", R"(did you mean "tokenFile"?)"},
      {"CANARY", "users[0].user: expected an object"},
      {"{token: *CANARY}", "config:4: the alias here has no anchor"},
      {"{token: \"CANARY}", "config:4: invalid YAML"},
      {"{token: [CANARY]}", "token: expected text"},
      {"{token: Bearer CANARY}", "token: must hold the token alone"},
      {R"({token: "CANARY\r\nX:y"})", "token: must hold the token alone"},
      {"{tokenFile: CANARY}", "tokenFile: cannot be read: No such file"},
      {"{client-key: CANARY}", "client-key: cannot be read: No such file"},
      {"{client-key-data: CANARY}", "client-key-data: is not base64"},
      {"{client-key-data: CANARYAA}", "client-key-data: does not hold PEM text"},
      {"{client-key-data: LS0tLS1CRUdJTiBr}", "client-certificate: is missing"},
      {"{exec: CANARY}", "exec: expected an object"},
      {"{exec: {command: a, args: CANARY}}", "args: expected a list"},
      {"{exec: {command: a, apiVersion: CANARY}}", "exec.apiVersion: must be client.auth"},
      {"{exec: {command: a, apiVersion: client.authentication.k8s.io/v1, env: [A=CANARY]}}",
       "env[0]: expected an object"},
      {"{exec: {interactiveMode: Always}}", "a plugin gets no terminal"},
      {"{}", "server: must have no user", "{server: 'https://a:CANARY@k.test'}"},
      {"{}", "server: is not an http or https URL", "{server: 'ftp://a:CANARY@k.test'}"},
      {"{token: CANARY}", "credentials unencrypted", "{server: 'http://k.test'}"},
      {"{token: CANARY}", "credentials unencrypted", "{server: 'http://127.0.0.1.k.test'}"},
      {"{token: CANARY}", "credentials unencrypted",
       "{server: 'http://127.0.0.1', proxy-url: 'http://p.test'}"},
      {"{}", "password unencrypted", "{server: k.test, proxy-url: 'http://a:CANARY@p.test'}"},
      {"{}", "proxy-url: is not an http", "{server: k.test, proxy-url: 'a:CANARY@p.test'}"},
  };
  const EmptyHome home;
  for (const Row& row : rows) {
    CAPTURE(row.user, row.cluster);
    home.Write(".kube/config", KubeconfigText(row.cluster, row.user));
    const Result<kube::Config> config = home.Load();
    const std::string error =
        config.ok() ? ErrorOf(kube::Client::Create(*config)) : ErrorOf(config);
    CHECK_THAT(error, Catch::Matchers::ContainsSubstring(row.error));
    CHECK(error.find("CANARY") == std::string::npos);
  }
}

}  // namespace
}  // namespace placement::testing
