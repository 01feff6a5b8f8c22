#pragma once

#include <string>

namespace placement::http {

// Where a server is, in libcurl's terms.
struct Address {
  std::string prefix;  // Of each URL, without trailing slashes.
  std::string name;    // The same as it was configured, without a password: fit for messages.
  // With a server name, which stands in `prefix`, these lead to the host that was configured.
  std::string connect_to;
  std::string host_header;
};

}  // namespace placement::http
