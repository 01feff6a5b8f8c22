# Objects that go into the libraries below, made of the sources in the given folders.
function(placement_add_part target)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE placement::io Boost::headers fmt::fmt)
endfunction()

placement_add_part(placement_session session)
placement_optimise_moderately(placement_session)
add_subdirectory(c)
if(NOT PLACEMENT_BUILD_CLI)
  return()
endif()

find_package(CLI11 REQUIRED)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/arguments/*.cpp)
if(NOT PLACEMENT_BUILD_SERVICE)
  list(FILTER cli_sources EXCLUDE REGEX "/(controller|daemon|estimator|serve).cpp$")
endif()
add_library(placement_main ${cli_sources} $<TARGET_OBJECTS:placement_session>)
placement_public_library(placement_main cli)
set_target_properties(placement_main PROPERTIES OUTPUT_NAME placement_cli)
target_include_directories(placement_main PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_main
  PUBLIC placement::http placement::kube
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt Threads::Threads)

add_executable(placement_cli cli/program/main.cpp)
set_target_properties(placement_cli PROPERTIES OUTPUT_NAME placement)
target_link_libraries(placement_cli PRIVATE placement::cli)
placement_use_mimalloc(placement_cli)
placement_optimise_lightly(placement_main)

if(PLACEMENT_BUILD_SERVICE)
  find_package(OpenSSL REQUIRED)
  find_package(spdlog REQUIRED)
  # Its CMake package also asks for what its own HTTP server needs.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
  # gRPC's CMake package also asks for its code generators.
  pkg_check_modules(grpc REQUIRED IMPORTED_TARGET grpc++)
  find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

  placement_add_part(placement_service service ../remote/net/server)
  file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/*.json)
  add_custom_command(OUTPUT documents.cpp
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=documents.cpp -DVERSION=${PROJECT_VERSION}
            -DSCHEMAS=${PROJECT_SOURCE_DIR}/schemas -P ${CMAKE_CURRENT_SOURCE_DIR}/service/embed.cmake
    DEPENDS service/embed.cmake ${schemas} ${PROJECT_SOURCE_DIR}/include/placement/version.h
    COMMENT "Embedding the schemas"
    VERBATIM)
  target_sources(placement_service PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/documents.cpp)
  placement_add_part(placement_controller ../karmada/controller)
  placement_optimise_lightly(placement_controller)
  placement_add_part(placement_estimator ../karmada/estimator)
  target_include_directories(placement_estimator SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
  target_link_libraries(placement_estimator PRIVATE PkgConfig::grpc)
  placement_optimise_lightly(placement_estimator)
  foreach(part IN ITEMS placement_service placement_controller placement_estimator)
    target_link_libraries(${part} PRIVATE OpenSSL::SSL PkgConfig::prometheus spdlog::spdlog)
    target_sources(placement_main PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()
  target_compile_definitions(placement_main PRIVATE PLACEMENT_WITH_SERVICE)
  target_link_libraries(placement_main
    PRIVATE OpenSSL::SSL spdlog::spdlog ${prometheus_LINK_LIBRARIES} ${grpc_LINK_LIBRARIES})
endif()
