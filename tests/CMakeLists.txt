if(NOT PLACEMENT_BUILD_CLI)
  message(FATAL_ERROR "The tests run the command line: turn PLACEMENT_BUILD_CLI on, "
                      "or PLACEMENT_BUILD_TESTS off")
endif()

find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(placement_tests ${test_sources})
target_include_directories(placement_tests PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(placement_tests PRIVATE
  placement::placement placement::io placement_commands
  Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(placement_tests PRIVATE PLACEMENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Optimising the tests would cost more time than it saves. The libraries keep the build's level.
target_compile_options(placement_tests PRIVATE -O0)

# This halves the time that a short test takes to compile. ccache must be told to accept it.
target_precompile_headers(placement_tests PRIVATE support/catch.hpp)
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache")
  set_property(TARGET placement_tests PROPERTY CXX_COMPILER_LAUNCHER
    ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros
    ${CMAKE_CXX_COMPILER_LAUNCHER})
  target_compile_options(placement_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endif()

# Catch2 2 has a compiled main() only where its packager asked for one.
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(placement_tests PRIVATE Catch2::Catch2WithMain)
else()
  file(CONFIGURE OUTPUT catch_main.cpp
       CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  target_sources(placement_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp
               PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(placement_tests PRIVATE Catch2::Catch2)
endif()

add_dependencies(placement_tests placement_cli)
target_compile_definitions(placement_tests PRIVATE PLACEMENT_BINARY="$<TARGET_FILE:placement_cli>")

include(Catch)
catch_discover_tests(placement_tests PROPERTIES TIMEOUT 300)
