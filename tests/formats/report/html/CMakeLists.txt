# scripts/setup-web --browser installs what these need. `ctest -LE browser` leaves them out.
function(add_browser_test name file)
  foreach(browser Chromium ${ARGN})
    string(TOLOWER ${browser} program)
    add_test(NAME "${name} in ${browser}" COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties("${name} in ${browser}" PROPERTIES LABELS browser TIMEOUT 300 ENVIRONMENT
      "PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>;PLACEMENT_BROWSER=${program}")
  endforeach()
endfunction()

add_browser_test("the HTML page" page_test.js)
add_browser_test("the page's verdicts" verdict_test.js)
add_browser_test("partial placements" partial_test.js)
add_browser_test("a fleet without Karmada" plain_test.js Firefox)
add_browser_test("the page of a plan" plan_test.js Firefox)
