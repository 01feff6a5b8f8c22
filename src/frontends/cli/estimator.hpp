#pragma once

#include <string>

#include "placement/estimator.hpp"
#include "src/frontends/cli/workspace.hpp"

namespace placement::cli {

struct EstimatorArguments {
  SourceOptions source;
  estimator::EstimatorOptions estimator;
  std::string log_level = "info";
};

// Returns the exit status.
int Estimate(const EstimatorArguments& arguments);

}  // namespace placement::cli
