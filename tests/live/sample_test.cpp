#include "tests/live/feed_world.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

TEST_CASE("samples/watch.cpp decides on a live control plane", "[sample]") {
  const FeedWorld world;
  const TempFolder folder;
  Process sample({PLACEMENT_WATCH_SAMPLE, world.control.kubeconfig()}, folder.path() + "/out");
  const int status = sample.Wait();
  CAPTURE(sample.output());
  REQUIRE(status == 0);
  CHECK(sample.output().starts_with("m1: 3\n"));
}

}  // namespace
}  // namespace placement::testing
