find_package(benchmark REQUIRED)

add_executable(placement_bench main.cpp suite.cpp
  cache_cases.cpp cluster_cases.cpp growth_cases.cpp node_cases.cpp scheduler_cases.cpp
  whatif_cases.cpp)
target_link_libraries(placement_bench PRIVATE placement::generator benchmark::benchmark fmt::fmt)
# The time that counts is spent in the library.
target_compile_options(placement_bench PRIVATE -O1)

if(PLACEMENT_BUILD_TESTS)
  add_test(NAME "The small benchmarks get the answers that they expect"
           COMMAND placement_bench --benchmark_filter=/small/ --benchmark_min_time=0.001)
endif()

if(TARGET placement_service)
  find_package(simdjson REQUIRED)
  add_executable(placement_load service_load.cpp)
  target_link_libraries(placement_load PRIVATE placement_service fmt::fmt simdjson::simdjson)
  target_compile_options(placement_load PRIVATE -O1)
endif()
