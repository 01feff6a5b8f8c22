find_package(benchmark REQUIRED)

add_library(placement_bench_cases OBJECT main.cpp decisions.cpp fleets.cpp objects.cpp stage_clock.cpp suite.cpp
  cache_cases.cpp cliff_cases.cpp cluster_cases.cpp growth_cases.cpp manifest_cases.cpp node_cases.cpp scheduler_cases.cpp
  rightsize_cases.cpp whatif_cases.cpp)
target_link_libraries(placement_bench_cases
  PUBLIC placement::io benchmark::benchmark fmt::fmt)
target_include_directories(placement_bench_cases PUBLIC ${PROJECT_SOURCE_DIR})
# The time that counts is spent in the library.
target_compile_options(placement_bench_cases PRIVATE -O1)

add_executable(placement_bench)
target_link_libraries(placement_bench PRIVATE placement_bench_cases)
placement_use_mimalloc(placement_bench)

# The same objects, linked so that they see no x86-64 level above the one given.
function(placement_add_capped_bench name level)
  add_executable(${name} cap_level.cpp)
  target_compile_definitions(${name} PRIVATE PLACEMENT_HIGHEST_LEVEL=${level})
  target_link_libraries(${name} PRIVATE placement_bench_cases)
  placement_use_mimalloc(${name})
  target_link_options(${name} PRIVATE LINKER:--wrap=__cpu_indicator_init)
  add_dependencies(placement_bench ${name})
endfunction()

# A shared library would have resolvers of its own, beyond the wrapper's reach. Under a sanitizer
# nothing is vectorised, and the wrapper would run before the sanitizer has started.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   AND NOT BUILD_SHARED_LIBS AND NOT PLACEMENT_SANITIZE)
  placement_add_capped_bench(placement_bench_avx2 3)
  placement_add_capped_bench(placement_bench_portable 1)
endif()

if(PLACEMENT_BUILD_TESTS)
  add_test(NAME "The small benchmarks get the answers that they expect"
           COMMAND placement_bench --benchmark_filter=/small/ --benchmark_min_time=0.001)
endif()

if(TARGET placement_service)
  find_package(OpenSSL REQUIRED)
  find_package(simdjson REQUIRED)
  add_executable(placement_load service_load.cpp)
  target_link_libraries(placement_load PRIVATE placement::cli fmt::fmt OpenSSL::SSL simdjson::simdjson)
  target_include_directories(placement_load PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(placement_load PRIVATE -O1)
endif()
