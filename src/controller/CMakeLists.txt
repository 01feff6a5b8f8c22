find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

file(GLOB controller_sources CONFIGURE_DEPENDS *.cpp)
add_library(placement_controller STATIC ${controller_sources})
target_link_libraries(placement_controller
  PUBLIC placement::kube placement_service
  PRIVATE Boost::headers fmt::fmt PkgConfig::prometheus Threads::Threads)
placement_optimise_lightly(placement_controller)
