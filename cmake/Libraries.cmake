# What the public libraries have in common. They link header-only dependencies under
# $<BUILD_INTERFACE:>, so that users of an installed library need not have those.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

# A host that embeds the engine builds only the libraries that it links, or installs.
function(placement_build_if_linked target)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT PLACEMENT_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# Makes `target` known as placement::`name`, here and once installed.
function(placement_public_library target name)
  add_library(placement::${name} ALIAS ${target})
  # With no DEFINE_SYMBOL, static and shared libraries are made of the same objects.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    DEFINE_SYMBOL ""
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  placement_build_if_linked(${target})
endfunction()

# Finds a package that placement::`library` needs. The command line cannot do without; a host that
# embeds the engine may, and then the rest of the calling folder is left out.
macro(placement_find_or_return library package)
  if(PLACEMENT_BUILD_CLI)
    find_package(${package} ${ARGN} REQUIRED)
  else()
    find_package(${package} ${ARGN} QUIET)
  endif()
  if(NOT ${package}_FOUND)
    message(STATUS "placement::${library} is left out: ${package} was not found")
    return()
  endif()
endmacro()
