if(NOT PLACEMENT_BUILD_CLI)
  message(FATAL_ERROR "The tests run the command line: turn PLACEMENT_BUILD_CLI on, "
                      "or PLACEMENT_BUILD_TESTS off")
endif()

find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(Catch)

# Catch2 2 has a compiled main() only where its packager asked for one.
if(TARGET Catch2::Catch2WithMain)
  set(catch_main Catch2::Catch2WithMain)
else()
  set(catch_main placement_catch_main)
  file(CONFIGURE OUTPUT catch_main.cpp
       CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(${catch_main} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  target_link_libraries(${catch_main} PUBLIC Catch2::Catch2)
  target_compile_options(${catch_main} PRIVATE -O0)
endif()

function(add_test_binary name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE placement::testing ${catch_main} Threads::Threads)
  # Optimising the tests would cost more time than it saves. The engine keeps the build's level.
  target_compile_options(${name} PRIVATE -O0)
  catch_discover_tests(${name} PROPERTIES TIMEOUT 300)
endfunction()

# The [threads] tests have a binary of their own that needs only the core, so that a build with
# ThreadSanitizer is short.
file(GLOB_RECURSE thread_sources CONFIGURE_DEPENDS
  cache/*threads_test.cpp core/scheduler/*threads_test.cpp)
add_test_binary(placement_thread_tests ${thread_sources})

file(GLOB generator_sources CONFIGURE_DEPENDS core/generator/*.cpp)
add_test_binary(placement_generator_tests ${generator_sources} formats/helpers.cpp)
target_link_libraries(placement_generator_tests PRIVATE placement::cli fmt::fmt)
add_dependencies(placement_generator_tests placement_cli)
target_compile_definitions(placement_generator_tests PRIVATE
  PLACEMENT_BINARY="$<TARGET_FILE:placement_cli>")

file(GLOB kube_sources CONFIGURE_DEPENDS remote/kube/*.cpp)
add_test_binary(placement_kube_tests ${kube_sources} formats/helpers.cpp)
target_link_libraries(placement_kube_tests PRIVATE placement::kube fmt::fmt)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM test_sources ${thread_sources})
list(REMOVE_ITEM test_sources ${generator_sources})
list(FILTER test_sources EXCLUDE REGEX "/tests/(frontends/c|karmada/controller|fuzz|install|remote/kube|live)/[^/]*$")
find_package(LibLua REQUIRED)
add_test_binary(placement_tests ${test_sources})
target_include_directories(placement_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(placement_tests PRIVATE
  placement::io placement::http placement::cli
  Boost::headers fmt::fmt LibLua::LibLua nlohmann_json::nlohmann_json PkgConfig::httplib)
target_compile_definitions(placement_tests PRIVATE PLACEMENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# This halves the time that a short test takes to compile.
placement_precompile(placement_tests support/catch.hpp)

add_dependencies(placement_tests placement_cli)
target_compile_definitions(placement_tests PRIVATE PLACEMENT_BINARY="$<TARGET_FILE:placement_cli>")

add_test(NAME "completion in bash, --help and --version" COMMAND
  ${CMAKE_CURRENT_SOURCE_DIR}/frontends/cli/completion_test.sh $<TARGET_FILE:placement_cli> ${PROJECT_VERSION})

if(PLACEMENT_BUILD_BENCH)
  add_subdirectory(bench)
endif()
add_subdirectory(frontends/c)
add_subdirectory(fuzz)
add_subdirectory(formats/report/html)
add_subdirectory(formats)
add_subdirectory(differential)
add_subdirectory(live)
add_subdirectory(questions)
add_subdirectory(recorded)
add_subdirectory(schemas)
if(PLACEMENT_BUILD_SERVICE)
  add_subdirectory(karmada/controller)
  add_subdirectory(karmada/estimator)
  add_subdirectory(docs)
  add_subdirectory(frontends/service)
endif()
