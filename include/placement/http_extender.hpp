#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "placement/extender.hpp"
#include "placement/status.hpp"

// kube-scheduler's extender protocol. Link placement::http for MakeHttpExtender.
namespace placement {

// One entry of a KubeSchedulerConfiguration's `extenders`.
struct HttpExtenderOptions {
  struct ManagedResource {
    std::string name;
    bool ignored_by_scheduler = false;
  };

  // Certificates and keys are in PEM. A `_data` field takes precedence over its `_file` field.
  // Files are read again for each connection.
  struct Tls {
    bool insecure = false;    // Accept any server's certificate.
    std::string server_name;  // What the certificate must name, if not the URL's host.
    std::string ca_file;      // Trusted in place of the system's authorities.
    std::string ca_data;
    std::string cert_file;  // The client's certificate, which needs its key.
    std::string cert_data;
    std::string key_file;
    std::string key_data;
  };

  std::string url_prefix;  // http or https.
  // Each verb is appended to `url_prefix`. If a verb is empty, that call is never made.
  std::string filter_verb;
  std::string prioritize_verb;
  std::string preempt_verb;
  std::string bind_verb;

  std::int32_t weight = 1;
  bool node_cache_capable = false;  // It is sent names in place of whole nodes and victims.
  bool ignorable = false;
  std::vector<ManagedResource> managed_resources;

  std::chrono::milliseconds timeout = std::chrono::seconds(5);  // Of a whole call.
  std::size_t max_reply_bytes = std::size_t{64} << 20;
  Tls tls;
};

// Makes an extender. It checks the options and makes no network call. Errors name fields as a
// KubeSchedulerConfiguration does. The extender is safe to call from any thread and keeps its
// connections open. It follows no redirect and uses no proxy.
Result<std::shared_ptr<const Extender>> MakeHttpExtender(const HttpExtenderOptions& options);

}  // namespace placement
