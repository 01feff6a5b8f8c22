# Designated initializers may leave members out, which -Wextra would otherwise refuse.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
if(PLACEMENT_WERROR)
  add_compile_options(-Werror)
endif()

# Scores must round as kube-scheduler's do, so nothing is fused. The other two flags let loops with
# min, max and floor be vectorised; they change no result.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno)

if(PLACEMENT_SANITIZE)
  add_compile_options(-fsanitize=${PLACEMENT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # Instrumented, std::regex sets this warning off falsely. The release build still has it.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_link_options(-fsanitize=${PLACEMENT_SANITIZE})
endif()

# One set of objects serves static and shared libraries, and a host's own shared library. Nothing is
# meant to be interposed, so calls within a library stay direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# Parses the given headers once for all of a target's sources. ccache must be told to accept that.
function(placement_precompile target)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache")
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros
      ${CMAKE_CXX_COMPILER_LAUNCHER})
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  endif()
endfunction()

# Nearly every source of the libraries includes these, which take seconds to parse.
set(placement_common_headers
  <algorithm> <map> <set> <fmt/format.h> <placement/cache.hpp> <placement/engine.hpp>)
set(placement_plugin_headers ${placement_common_headers}
  <placement/plugin/cluster_plugin.hpp> <placement/plugin/node_plugin.hpp>)

# For targets with no scan of nodes or clusters of their own: this compiles in two thirds of the time.
function(placement_optimise_moderately)
  set(gnu_options -fvect-cost-model=cheap --param=inline-unit-growth=40)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE
      "$<$<NOT:$<CONFIG:Debug>>:-O2;$<$<CXX_COMPILER_ID:GNU>:${gnu_options}>>")
  endforeach()
endfunction()

# For targets whose time is spent in the engine or in waiting: -O1 compiles in half the time.
function(placement_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  endforeach()
endfunction()

# For our own programs; a library leaves the allocator to its host. With mimalloc, a fleet loads a
# quarter sooner, and a block's columns lie closer together. A sanitizer brings its own allocator.
function(placement_use_mimalloc target)
  if(NOT PLACEMENT_SANITIZE)
    find_package(mimalloc REQUIRED)
    # Nothing calls it by its own names, so a linker that drops unused libraries would drop it.
    target_link_options(${target} PRIVATE LINKER:--undefined=mi_version)
    target_link_libraries(${target} PRIVATE mimalloc)
    target_compile_definitions(${target} PRIVATE PLACEMENT_WITH_MIMALLOC)
  endif()
endfunction()
