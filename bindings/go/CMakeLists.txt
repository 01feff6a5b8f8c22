# The Go package's tests and sample, against this build's C library. A sanitized library cannot be
# loaded by a Go program that is not.
if(PLACEMENT_SANITIZE)
  return()
endif()
find_program(GO_PROGRAM go)
if(NOT GO_PROGRAM)
  message(WARNING "There is no go, so the Go package is not tested; run scripts/setup go")
  return()
endif()

# Go's cache does not notice that pkg-config's answer has changed, so each build has its own.
set(go_environment
  PKG_CONFIG_PATH=${PROJECT_BINARY_DIR}/pkgconfig GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)

add_test(NAME "The Go package" COMMAND ${GO_PROGRAM} test -race -vet=off -count=1 .
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME "sample: the Go reconcile loop" COMMAND ${GO_PROGRAM} run -race ./example
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties("sample: the Go reconcile loop" PROPERTIES
  PASS_REGULAR_EXPRESSION
    "retrying.*36 replicas placed, room for 24 more.*west: 36 replicas placed, room for 4 more"
  FAIL_REGULAR_EXPRESSION "DATA RACE|giving up")
add_test(NAME "Without cgo, the Go package says what it needs" COMMAND ${GO_PROGRAM} build .
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties("Without cgo, the Go package says what it needs" PROPERTIES
  LABELS go ENVIRONMENT "${go_environment};CGO_ENABLED=0"
  PASS_REGULAR_EXPRESSION "^#[^\n]*\n[^\n]*this_package_needs_cgo")
# One at a time, so that the second finds the standard library compiled.
set_tests_properties("The Go package" "sample: the Go reconcile loop" PROPERTIES
  LABELS go ENVIRONMENT "${go_environment}" RESOURCE_LOCK go_cache TIMEOUT 300)
