file(GLOB capi_sources CONFIGURE_DEPENDS *.cpp)
add_test_binary(placement_capi_tests ${capi_sources})
target_link_libraries(placement_capi_tests PRIVATE placement::c)
target_compile_definitions(placement_capi_tests PRIVATE
  PLACEMENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PLACEMENT_PROJECT_VERSION="${PROJECT_VERSION}")

set(header ${PROJECT_SOURCE_DIR}/include/placement/placement.h)
add_test(NAME "The C header is strict C99" COMMAND ${CMAKE_C_COMPILER}
  -std=c99 -pedantic-errors -Wall -Wextra -Wstrict-prototypes -Werror -fsyntax-only -x c ${header})
add_test(NAME "The C library exports its header and stands alone" COMMAND ${CMAKE_COMMAND}
  -DLIBRARY=$<TARGET_FILE:placement_c> -DHEADER=${header} -DNM=${CMAKE_NM} -DOBJDUMP=${CMAKE_OBJDUMP}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_library.cmake)
