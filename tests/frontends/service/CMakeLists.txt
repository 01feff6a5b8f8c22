find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

function(add_service_suite suite)
  add_test(NAME "service: ${suite}" COMMAND ${PLACEMENT_PYTHON} -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("service: ${suite}" PROPERTIES
    LABELS service TIMEOUT 300 ENVIRONMENT "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>;${ARGN}")
endfunction()

foreach(suite routes limits access lifecycle deadline)
  add_service_suite(${suite})
endforeach()
if(PLACEMENT_BUILD_BENCH)
  add_service_suite(load PLACEMENT_LOAD=$<TARGET_FILE:placement_load>)
endif()
