#pragma once

#include <string>
#include <vector>

#include "tests/support/checker.hpp"
#include "tests/support/random.hpp"

// Small fleets and requests with all kinds of rule at once, for the Checker.
namespace placement::testing {

// The prefix, and a number from 1 to `count`.
std::string Numbered(Random& random, const std::string& prefix, int count);

// `variety` is about how many values each field has.
std::vector<Member> RandomFleet(Random& random, int clusters, int variety);

Request RandomRequest(Random& random, const std::vector<Member>& fleet, int most_replicas,
                      int most_groups);

}  // namespace placement::testing
