find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

add_test(NAME estimator COMMAND ${PLACEMENT_PYTHON} -B -m unittest estimator_test
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(estimator PROPERTIES TIMEOUT 300
  ENVIRONMENT "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
