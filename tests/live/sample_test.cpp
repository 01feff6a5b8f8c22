#include "tests/live/controller_stage.hpp"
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

TEST_CASE("The API server accepts what the samples deploy", "[sample]") {
  Shared().TokenFor("karmada-system", "placement");
  for (const char* file :
       {"controller/deployment.yaml", "estimator/deployment.yaml", "estimator/member-name.yaml"})
    CHECK_NOTHROW(ApplySample(Shared(), file, /*for_another=*/true));
}

TEST_CASE("The manual's commands run against an API server", "[docs]") {
  const ApiServer server;
  Process python(
      {PLACEMENT_PYTHON, "-B", "-m", "unittest", "live_test"}, server.folder().path() + "/out",
      {"PYTHONPATH=" PLACEMENT_SOURCE_DIR "/tests/docs", "PLACEMENT_BINARY=" PLACEMENT_BINARY,
       "PLACEMENT_TEST_KUBECONFIG=" + server.kubeconfig()});
  const int status = python.Wait();
  CAPTURE(python.output());
  CHECK(status == 0);
}

}  // namespace
}  // namespace placement::testing
