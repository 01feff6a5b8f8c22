find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

foreach(suite report peer live)
  add_test(NAME "bench: ${suite}" COMMAND ${PLACEMENT_PYTHON} -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("bench: ${suite}" PROPERTIES
    LABELS bench TIMEOUT 300 ENVIRONMENT PLACEMENT_BUILD=${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties("bench: peer" PROPERTIES LABELS "bench;live" SKIP_REGULAR_EXPRESSION skipped=)
