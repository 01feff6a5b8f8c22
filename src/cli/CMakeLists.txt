find_package(CLI11 REQUIRED)

# All but the parsing of arguments, so that the tests can link it.
file(GLOB command_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER command_sources EXCLUDE REGEX "/(controller|daemon|serve).cpp$")
add_library(placement_commands STATIC ${command_sources})
target_include_directories(placement_commands PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_commands
  PUBLIC placement_api placement::generator placement::kube
  PRIVATE placement::http placement_html fmt::fmt)

file(GLOB argument_sources CONFIGURE_DEPENDS arguments/*.cpp)
list(FILTER argument_sources EXCLUDE REGEX "/(controller|serve).cpp$")
add_executable(placement_cli ${argument_sources})
set_target_properties(placement_cli PROPERTIES OUTPUT_NAME placement)
target_compile_definitions(placement_cli PRIVATE PLACEMENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(placement_cli PRIVATE placement_commands CLI11::CLI11)
placement_use_mimalloc(placement_cli)

if(PLACEMENT_BUILD_SERVICE)
  target_sources(placement_commands PRIVATE controller.cpp daemon.cpp serve.cpp)
  target_link_libraries(placement_commands PRIVATE placement_controller placement_service)
  target_sources(placement_cli PRIVATE arguments/controller.cpp arguments/serve.cpp)
  target_compile_definitions(placement_cli PRIVATE PLACEMENT_WITH_SERVICE)
endif()
placement_optimise_lightly(placement_commands placement_cli)
