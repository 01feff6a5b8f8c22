# One CTest test, so that the cases share a server. The harness exits with 77 where it has none.
file(GLOB live_sources CONFIGURE_DEPENDS *.cpp)
add_executable(placement_live_tests ${live_sources} ../formats/helpers.cpp ../remote/kube/mock_server.cpp)
target_include_directories(placement_live_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_live_tests PRIVATE
  placement::kube placement::testing ${catch_main} fmt::fmt Threads::Threads)
target_compile_options(placement_live_tests PRIVATE -O0)
add_dependencies(placement_live_tests placement_cli)
target_compile_definitions(placement_live_tests PRIVATE
  PLACEMENT_BINARY="$<TARGET_FILE:placement_cli>" PLACEMENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)
add_dependencies(placement_live_tests sample_watch green-placement)
target_compile_definitions(placement_live_tests PRIVATE
  PLACEMENT_CUSTOM_BINARY="$<TARGET_FILE:green-placement>"
  PLACEMENT_WATCH_SAMPLE="$<TARGET_FILE:sample_watch>" PLACEMENT_PYTHON="${PLACEMENT_PYTHON}")

add_test(NAME live COMMAND placement_live_tests)
set_tests_properties(live PROPERTIES LABELS live SKIP_RETURN_CODE 77 TIMEOUT 600)
