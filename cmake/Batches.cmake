# In a unity build, the sources that a target has in one folder are compiled as one file, since most
# of a source's time goes to the same headers. scripts/lint uses the same batches.

# A default here, unlike one in a preset, lets a build directory remember that it was turned off.
if(PROJECT_IS_TOP_LEVEL)
  option(CMAKE_UNITY_BUILD "Compile the sources of a folder together" ON)
elseif(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON) # In this folder's scope, so a host's own targets are not affected.
endif()

function(placement_batch_target target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(target_dir ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(LENGTH sources count)
  if(count LESS 2)
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    return()
  endif()

  # GCC lets inlining grow a large file by only 40%, which costs a batch a tenth more instructions.
  target_compile_options(${target} BEFORE PRIVATE
    $<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:--param=inline-unit-growth=200>)
  # GCC spends up to a tenth of a batch's time on collecting garbage, unless it may first use 512 MiB.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${target_dir} NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} batch)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
endfunction()

function(placement_batch_directory directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    placement_batch_target(${target})
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    placement_batch_directory(${child})
  endforeach()
endfunction()

if(CMAKE_UNITY_BUILD)
  # Deferred until every target has been declared.
  cmake_language(DEFER CALL placement_batch_directory ${PROJECT_SOURCE_DIR})
endif()
