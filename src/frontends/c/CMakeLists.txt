find_package(simdjson REQUIRED)
find_package(LibYAML REQUIRED)
find_package(LibLua REQUIRED)

# It takes the engine's objects rather than its libraries, so that it stands alone when those are
# shared too.
add_library(placement_c SHARED arguments.cpp placement.cpp
  $<TARGET_OBJECTS:placement_session> $<TARGET_OBJECTS:placement_io>
  $<TARGET_OBJECTS:placement_core> $<TARGET_OBJECTS:placement_plugins>
  $<TARGET_OBJECTS:placement_outer>)
add_library(placement::c ALIAS placement_c)
placement_build_if_linked(placement_c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# SOVERSION changes only if the ABI breaks, whatever the project's version does.
set_target_properties(placement_c PROPERTIES
  EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports})
target_include_directories(placement_c
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_c PRIVATE
  fmt::fmt LibRE2::LibRE2 TBB::tbb Threads::Threads simdjson::simdjson LibYAML::LibYAML
  LibLua::LibLua)
target_link_options(placement_c PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)

# For programs that use the build tree: PKG_CONFIG_PATH=build/pkgconfig.
configure_file(placement-c.pc.in ${PROJECT_BINARY_DIR}/pkgconfig/placement-c.pc @ONLY)
