find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS *.cpp)
add_library(placement_io ${io_sources})
add_library(placement::io ALIAS placement_io)
target_include_directories(placement_io PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(placement_io SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(placement_io
  PUBLIC placement::placement
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json simdjson::simdjson ${YAML_LIBRARY})
