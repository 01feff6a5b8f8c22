# An operator's questions, put to the binary about fleets without Karmada.
find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
list(TRANSFORM suites REPLACE "_test.py$" "")
foreach(suite ${suites})
  add_test(NAME "questions: ${suite}" COMMAND ${PLACEMENT_PYTHON} -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("questions: ${suite}" PROPERTIES LABELS questions TIMEOUT 600 ENVIRONMENT
    "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/formats")
endforeach()
