#pragma once

#include <string>
#include <string_view>

// Which proxy kubectl would take from the environment. libcurl reads the same variables in other
// ways: it ignores HTTP_PROXY, prefers the lower-case names, and knows no ports or "*." in
// NO_PROXY.
namespace placement::kube {

// Whether the value of $NO_PROXY exempts this server. An IPv6 `host` may have its brackets.
[[nodiscard]] bool IsExemptFromProxy(std::string_view no_proxy, std::string_view host,
                                     std::string_view port);

// The proxy's URL, or nothing.
[[nodiscard]] std::string ProxyFromEnvironment(std::string_view scheme, std::string_view host,
                                               std::string_view port);

}  // namespace placement::kube
