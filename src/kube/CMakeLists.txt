if(NOT TARGET placement::io)
  return()
endif()
placement_find_or_return(kube CURL 7.85)

file(GLOB_RECURSE kube_sources CONFIGURE_DEPENDS *.cpp)
add_library(placement_kube ${kube_sources})
placement_public_library(placement_kube kube)
target_include_directories(placement_kube PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_kube
  PUBLIC placement::io
  PRIVATE CURL::libcurl fmt::fmt Threads::Threads)
placement_optimise_lightly(placement_kube)
