# The placement command with two plugins and a kind of its own. Copy this folder anywhere, and then:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX    # where placement is installed
#   cmake --build build
#   build/green-placement place --fleet fleet.yaml -f shop.yaml --config config.yaml
cmake_minimum_required(VERSION 3.25)
project(green_placement LANGUAGES CXX)

if(NOT TARGET placement::cli)
  find_package(placement 0.1 REQUIRED COMPONENTS cli)
endif()

add_executable(green-placement main.cpp carbon.cpp residency.cpp)
target_link_libraries(green-placement PRIVATE placement::cli)
