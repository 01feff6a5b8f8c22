# The C++ tests of this folder are part of placement_tests. These run the binary.
find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

foreach(suite files limits)
  add_test(NAME "input: ${suite}" COMMAND ${PLACEMENT_PYTHON} -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("input: ${suite}" PROPERTIES LABELS input TIMEOUT 600 ENVIRONMENT
    "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>;PLACEMENT_SANITIZE=${PLACEMENT_SANITIZE}")
endforeach()
