# A project of its own, which scripts/test-install builds against an installed tree.
cmake_minimum_required(VERSION 3.25)
project(components LANGUAGES CXX)

function(expect_not_found)
  find_package(placement ${ARGN} QUIET)
  if(placement_FOUND)
    message(FATAL_ERROR "find_package(placement ${ARGN}) should have failed")
  endif()
endfunction()

expect_not_found(COMPONENTS no-such-thing)
find_package(placement REQUIRED COMPONENTS io http kube testing OPTIONAL_COMPONENTS no-such-thing)
expect_not_found(0.0)

add_executable(components components.cpp)
target_link_libraries(components PRIVATE placement::io placement::http placement::kube placement::testing)
