placement_find_or_return(io nlohmann_json 3.11)
placement_find_or_return(io simdjson)
placement_find_or_return(io LibYAML)
placement_find_or_return(io LibLua)

file(GLOB web_sources CONFIGURE_DEPENDS report/html/web/*)
add_custom_command(OUTPUT shell.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=shell.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/report/html/embed.cmake
  DEPENDS report/html/embed.cmake ${web_sources}
  COMMENT "Embedding the HTML page"
  VERBATIM)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS *.cpp)
add_library(placement_io ${io_sources} ${CMAKE_CURRENT_BINARY_DIR}/shell.cpp)
placement_public_library(placement_io io)
placement_optimise_moderately(placement_io)
placement_precompile(placement_io ${placement_common_headers})
target_include_directories(placement_io PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_io
  PUBLIC placement::placement
  PRIVATE $<BUILD_INTERFACE:Boost::headers> fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          simdjson::simdjson LibYAML::LibYAML LibLua::LibLua)
