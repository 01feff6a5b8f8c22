# Debian's modules belong to its own interpreter, which need not be the first on the PATH.
find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin DOC "A Python with jsonschema and PyYAML")

foreach(suite documents inputs outputs service)
  add_test(NAME "schemas: ${suite}" COMMAND ${PLACEMENT_PYTHON} -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("schemas: ${suite}" PROPERTIES
    LABELS schemas TIMEOUT 300 ENVIRONMENT PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>)
endforeach()
