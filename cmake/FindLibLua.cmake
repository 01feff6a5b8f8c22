# Defines LibLua::LibLua. It is Lua 5.1, the version of Karmada's scripts. CMake's own module
# defines no target.
find_path(LibLua_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.1 lua-5.1 lua51)
find_library(LibLua_LIBRARY NAMES lua5.1 lua-5.1 lua51)
mark_as_advanced(LibLua_INCLUDE_DIR LibLua_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibLua REQUIRED_VARS LibLua_LIBRARY LibLua_INCLUDE_DIR)

if(LibLua_FOUND AND NOT TARGET LibLua::LibLua)
  add_library(LibLua::LibLua UNKNOWN IMPORTED)
  set_target_properties(LibLua::LibLua PROPERTIES
    IMPORTED_LOCATION "${LibLua_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${LibLua_INCLUDE_DIR}")
endif()
