find_program(PLACEMENT_PYTHON python3 HINTS /usr/bin)

add_test(NAME differential
         COMMAND ${PLACEMENT_PYTHON} -B compare.py --binary $<TARGET_FILE:placement_cli> --cases 60
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(differential PROPERTIES LABELS live SKIP_RETURN_CODE 77 TIMEOUT 300)
