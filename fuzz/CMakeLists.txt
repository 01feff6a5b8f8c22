# The targets are plain functions. The tests replay their seeds with any compiler; with
# PLACEMENT_BUILD_FUZZERS, which needs Clang, each also becomes a libFuzzer program.
add_library(placement_fuzz_targets STATIC
  cel.cpp decoders.cpp quantity.cpp selector.cpp trees.cpp watch.cpp yaml.cpp)
target_include_directories(placement_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_fuzz_targets PUBLIC placement::io PRIVATE placement::kube fmt::fmt)

if(NOT PLACEMENT_BUILD_FUZZERS)
  # Only libFuzzer can link these. They are compiled and linted all the same.
  add_library(placement_fuzz_hooks OBJECT main.cpp mutator.cpp)
  target_compile_definitions(placement_fuzz_hooks PRIVATE PLACEMENT_FUZZ_TARGET=FuzzDecoders)
  target_link_libraries(placement_fuzz_hooks PRIVATE placement_fuzz_targets)
  foreach(target IN ITEMS placement_fuzz_targets placement_fuzz_hooks)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
  return()
endif()

# File by file, a program links only what its target needs.
set_target_properties(placement_fuzz_targets PROPERTIES UNITY_BUILD OFF)
foreach(target IN ITEMS Cel Decoders Quantity Selector Watch Yaml)
  string(TOLOWER fuzz_${target} program)
  add_executable(${program} main.cpp)
  target_compile_definitions(${program} PRIVATE PLACEMENT_FUZZ_TARGET=Fuzz${target})
  target_link_libraries(${program} PRIVATE placement_fuzz_targets)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_decoders PRIVATE mutator.cpp)
