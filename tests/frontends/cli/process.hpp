#pragma once

#include <string>

#include "tests/formats/helpers.hpp"

// Ways to run the binary. Arguments go through a shell.
namespace placement::testing {

struct Exit {
  int status = 0;
  std::string out;
  std::string err;
};

// In `folder`, where it leaves the files "out" and "err".
Exit RunIn(const TempFolder& folder, const std::string& arguments);

// With a terminal as standard error. Sends SIGINT once `sign` has appeared there.
Exit InterruptIn(const TempFolder& folder, const std::string& arguments, const std::string& sign);

}  // namespace placement::testing
