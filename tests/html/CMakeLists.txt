# scripts/setup-web --browser installs what these need. `ctest -LE browser` leaves them out.
add_test(NAME "the HTML page in Chromium" COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/page_test.js)
set_tests_properties("the HTML page in Chromium" PROPERTIES
  LABELS browser TIMEOUT 300 ENVIRONMENT PLACEMENT_BINARY=$<TARGET_FILE:placement_cli>)
