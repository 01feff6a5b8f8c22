if(NOT TARGET placement::io)
  return()
endif()
placement_find_or_return(http CURL 7.85)
placement_find_or_return(http nlohmann_json 3.11)

add_library(placement_http client.cpp http_extender.cpp replies.cpp requests.cpp)
placement_public_library(placement_http http)
target_include_directories(placement_http PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_http
  PUBLIC placement::io
  PRIVATE CURL::libcurl fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads)
