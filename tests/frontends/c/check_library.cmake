# The shared library exports the header's functions and nothing else, under its SONAME, and needs
# neither libcurl nor another library of this project.
# Usage: cmake -DLIBRARY=... -DHEADER=... -DNM=... -DOBJDUMP=... -P check_library.cmake
file(READ ${HEADER} header)
string(REGEX MATCHALL "placement_[a-z_]+\\(" declared "${header}")
list(TRANSFORM declared REPLACE "\\($" "")

list(SORT declared)

execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${symbols}")
list(TRANSFORM exported REPLACE "[@ ].*" "")
list(REMOVE_ITEM exported PLACEMENT_0)  # Some linkers list the symbols' version as a symbol.
list(SORT exported)
if(NOT exported STREQUAL declared)
  message(FATAL_ERROR "It exports\n  ${exported}\nbut the header declares\n  ${declared}")
endif()

execute_process(COMMAND ${OBJDUMP} --private-headers ${LIBRARY}
                OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
if(NOT dynamic MATCHES "SONAME +libplacement_c\\.so\\.0\n")
  message(FATAL_ERROR "Its SONAME is not libplacement_c.so.0:\n${dynamic}")
endif()
if(dynamic MATCHES "NEEDED +(lib(curl|placement)[^\n]*)")
  message(FATAL_ERROR "It needs ${CMAKE_MATCH_1}")
endif()
