placement_find_or_return("http and placement::kube" CURL 7.85)
find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB extender_sources CONFIGURE_DEPENDS extender/*.cpp)
add_library(placement_http ${extender_sources})
placement_public_library(placement_http http)
placement_optimise_moderately(placement_http)
target_link_libraries(placement_http PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The live fleet ships in the same library as the client that it reads with.
file(GLOB kube_sources CONFIGURE_DEPENDS kube/*.cpp ../karmada/feed/*.cpp)
add_library(placement_kube ${kube_sources})
placement_public_library(placement_kube kube)
placement_optimise_lightly(placement_kube)

foreach(target IN ITEMS placement_http placement_kube)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target}
    PUBLIC placement::io PRIVATE CURL::libcurl fmt::fmt Threads::Threads)
endforeach()
