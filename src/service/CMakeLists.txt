find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
# Its CMake package also asks for what its own HTTP server needs.
find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

file(GLOB_RECURSE service_sources CONFIGURE_DEPENDS *.cpp)
add_library(placement_service STATIC ${service_sources})
target_link_libraries(placement_service
  PUBLIC placement_api
  PRIVATE Boost::headers fmt::fmt OpenSSL::SSL PkgConfig::prometheus spdlog::spdlog
          Threads::Threads)
