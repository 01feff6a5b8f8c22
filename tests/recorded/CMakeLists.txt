# An oracle from outside this project, for a clone that has nothing beside it.
find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

add_test(NAME "The answers recorded from Karmada and Kubernetes"
         COMMAND ${PLACEMENT_PYTHON} -B -m unittest recorded_test
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties("The answers recorded from Karmada and Kubernetes" PROPERTIES
  LABELS recorded TIMEOUT 300 ENVIRONMENT "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>")
