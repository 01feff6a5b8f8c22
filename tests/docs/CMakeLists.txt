# snippets_test.cpp is part of placement_tests, and tests/live runs live_test.py.
find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

foreach(suite commands snippets references layers)
  add_test(NAME "docs: ${suite}" COMMAND ${PLACEMENT_PYTHON} -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("docs: ${suite}" PROPERTIES LABELS docs TIMEOUT 300 ENVIRONMENT
    "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>;PLACEMENT_SANITIZE=${PLACEMENT_SANITIZE}")
endforeach()
