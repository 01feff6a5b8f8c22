find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

function(add_differential_test name script)
  add_test(NAME ${name}
           COMMAND ${PLACEMENT_PYTHON} -B ${script} --binary $<TARGET_FILE:placement_cli> ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS live SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

add_differential_test(differential compare.py --cases 60)
add_differential_test(differential-outages outages.py --cases 50)
add_differential_test(differential-rightsize rightsize.py --cases 3)
