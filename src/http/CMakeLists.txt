# Only the command line insists on libcurl: a host that embeds the engine may do without.
if(PLACEMENT_BUILD_CLI)
  find_package(CURL 7.85 REQUIRED)
else()
  find_package(CURL 7.85 QUIET)
endif()
if(NOT CURL_FOUND)
  return()
endif()
find_package(nlohmann_json 3.11 REQUIRED)

add_library(placement_http client.cpp http_extender.cpp replies.cpp requests.cpp)
add_library(placement::http ALIAS placement_http)
target_include_directories(placement_http PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_http
  PUBLIC placement::placement
  PRIVATE CURL::libcurl fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
