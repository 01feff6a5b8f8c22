#include <benchmark/benchmark.h>

#include "bench/suite.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  placement::bench::Suite suite;
  AddCacheCases(suite);
  AddClusterCases(suite);
  AddGrowthCases(suite);
  AddNodeCases(suite);
  AddSchedulerCases(suite);
  AddWhatIfCases(suite);
  const bool ran_any = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return ran_any && !suite.failed() ? 0 : 1;
}
