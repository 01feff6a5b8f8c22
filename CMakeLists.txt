cmake_minimum_required(VERSION 3.25)
project(placement VERSION 0.1.0 DESCRIPTION "A multi-cluster placement engine" LANGUAGES CXX)

option(PLACEMENT_BUILD_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(PLACEMENT_BUILD_TESTS "Build the tests and samples" ${PROJECT_IS_TOP_LEVEL})
option(PLACEMENT_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PLACEMENT_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(PLACEMENT_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/Batches.cmake)
include(cmake/CompileOptions.cmake)

find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)

# The engine. src/io adds placement::io, which reads and writes JSON and YAML.
file(GLOB core_sources CONFIGURE_DEPENDS
  src/model/*.cpp cache/*.cpp src/framework/*.cpp src/engine/*.cpp src/planning/*.cpp
  src/scheduler/*.cpp src/scaling/*.cpp src/whatif/*.cpp)
file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS plugins/*.cpp)

# The plugins cannot include the engine's private headers: they are on none of their paths.
add_library(placement_plugins OBJECT ${plugin_sources})
target_include_directories(placement_plugins PRIVATE include plugins)
target_link_libraries(placement_plugins PRIVATE Boost::headers fmt::fmt)

add_library(placement_core ${core_sources} $<TARGET_OBJECTS:placement_plugins>)
add_library(placement::placement ALIAS placement_core)
set_target_properties(placement_core PROPERTIES OUTPUT_NAME placement)
target_compile_features(placement_core PUBLIC cxx_std_20)
target_include_directories(placement_core PUBLIC include PRIVATE .)
target_link_libraries(placement_core PRIVATE Boost::headers fmt::fmt TBB::tbb Threads::Threads)

add_subdirectory(src/io)
add_subdirectory(src/http)
add_subdirectory(testing)
if(PLACEMENT_BUILD_CLI OR PLACEMENT_BUILD_BENCH)
  add_subdirectory(src/generator)
endif()
if(PLACEMENT_BUILD_CLI)
  add_subdirectory(src/html)
  add_subdirectory(src/cli)
endif()
if(PLACEMENT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(samples)
endif()
if(PLACEMENT_BUILD_BENCH)
  add_subdirectory(bench)
endif()
