file(GLOB api_sources CONFIGURE_DEPENDS *.cpp)
add_library(placement_api STATIC EXCLUDE_FROM_ALL ${api_sources})
target_include_directories(placement_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(placement_api PUBLIC placement::io PRIVATE fmt::fmt Threads::Threads)
