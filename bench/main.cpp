#include <benchmark/benchmark.h>

#include "bench/suite.hpp"

namespace {

// Asks what the resolvers of PLACEMENT_VECTORIZED ask. Only GCC on x86-64 makes clones.
const char* VectorLevel() {
#if defined(__x86_64__) && !defined(__clang__)
  if (__builtin_cpu_supports("x86-64-v4")) return "avx512";
  if (__builtin_cpu_supports("x86-64-v3")) return "avx2";
#endif
  return "portable";
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("vector_level", VectorLevel());

  placement::bench::Suite suite;
  AddCacheCases(suite);
  AddCliffCases(suite);
  AddClusterCases(suite);
  AddGrowthCases(suite);
  AddManifestCases(suite);
  AddNodeCases(suite);
  AddSchedulerCases(suite);
  AddWhatIfCases(suite);
  AddRightsizeCases(suite);
  suite.Register();
  const bool ran_any = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return ran_any && !suite.failed() ? 0 : 1;
}
