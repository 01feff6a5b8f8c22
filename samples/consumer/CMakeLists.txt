# A project of its own that embeds the engine. Copy this folder anywhere, and then either:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX    # where placement is installed
#   cmake -B build -DPLACEMENT_GIT_URL=URL -DCMAKE_BUILD_TYPE=Release
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(PLACEMENT_GIT_URL "" CACHE STRING "Build placement from this repository")
set(PLACEMENT_GIT_TAG main CACHE STRING "Its branch, tag or commit")

if(PLACEMENT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(placement GIT_REPOSITORY ${PLACEMENT_GIT_URL} GIT_TAG ${PLACEMENT_GIT_TAG})
  FetchContent_MakeAvailable(placement)
else()
  find_package(placement 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE placement::placement)
