# Defines LibRE2::LibRE2. Debian's package of RE2 has no CMake configuration of its own.
find_path(LibRE2_INCLUDE_DIR re2/re2.h)
find_library(LibRE2_LIBRARY re2)
mark_as_advanced(LibRE2_INCLUDE_DIR LibRE2_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibRE2 REQUIRED_VARS LibRE2_LIBRARY LibRE2_INCLUDE_DIR)

if(LibRE2_FOUND AND NOT TARGET LibRE2::LibRE2)
  add_library(LibRE2::LibRE2 UNKNOWN IMPORTED)
  set_target_properties(LibRE2::LibRE2 PROPERTIES
    IMPORTED_LOCATION "${LibRE2_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${LibRE2_INCLUDE_DIR}")
endif()
