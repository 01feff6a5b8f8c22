file(GLOB web_sources CONFIGURE_DEPENDS web/*.html web/*.css web/*.js)
add_custom_command(OUTPUT shell.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=shell.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${web_sources}
  COMMENT "Embedding the HTML page"
  VERBATIM)

add_library(placement_html STATIC page.cpp ${CMAKE_CURRENT_BINARY_DIR}/shell.cpp)
target_include_directories(placement_html PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_html PUBLIC placement::placement PRIVATE placement::io fmt::fmt)
placement_optimise_lightly(placement_html)
