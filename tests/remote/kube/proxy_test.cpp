#include "src/remote/kube/proxy.hpp"

#include <cstdlib>

#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

TEST_CASE("NO_PROXY exempts the servers that it does for kubectl", "[kube]") {
  const auto [no_proxy, host, exempt] = GENERATE(table<std::string, std::string, bool>({
      {"", "api.example", false},
      {"*", "api.example", true},
      {"other, API.example", "api.Example", true},
      {"example", "api.example", true},
      {"ample", "api.example", false},
      {".api.example", "api.example", false},
      {"*.api.example", "api.example", false},
      {"*.example", "api.example", true},
      {"example:6443", "api.example", true},
      {"example:443", "api.example", false},
      {"10.0.0.1", "10.0.0.1", true},
      {"0.0.1", "10.0.0.1", false},
      {"10.0.0.1:443", "10.0.0.1", false},
      {"10.0.0.0/9", "10.127.0.1", true},
      {"10.0.0.0/9", "10.128.0.1", false},
      {"10.0.0.0/33,10.0.0.0/,,", "10.0.0.0", false},
      {"0.0.0.0/0", "[fd00::1]", false},
      {"fd00::/8", "[fd00::1]", true},
      {"fd00:0::1", "[fd00::1]", true},
      {"[fd00::1]:6443", "[fd00::1]", true},
      {"[fd00::1]:443", "[fd00::1]", false},
  }));
  CAPTURE(no_proxy, host);
  CHECK(kube::IsExemptFromProxy(no_proxy, host, "6443") == exempt);
}

TEST_CASE("The upper-case variable names the proxy, for its own scheme", "[kube]") {
  setenv("HTTPS_PROXY", "upper", 1);
  setenv("https_proxy", "lower", 1);
  setenv("HTTP_PROXY", "plain", 1);
  setenv("NO_PROXY", "near.example", 1);
  setenv("no_proxy", "far.example", 1);
  CHECK(kube::ProxyFromEnvironment("https", "far.example", "443") == "upper");
  CHECK(kube::ProxyFromEnvironment("http", "far.example", "80") == "plain");
  CHECK(kube::ProxyFromEnvironment("https", "near.example", "443").empty());
  for (const char* name : {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "NO_PROXY", "no_proxy"})
    unsetenv(name);
}

}  // namespace
}  // namespace placement::testing
