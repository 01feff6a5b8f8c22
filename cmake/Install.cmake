# What `cmake --install` and CPack deliver. Installed files find each other by relative paths, so
# the tree may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/placement)
set(generated ${PROJECT_BINARY_DIR}/to-install)
add_custom_target(placement_installable COMMENT "Built all that is installed")

# Installs a library as a component of the CMake package, with a pkg-config file.
#   USES        The components that its users link too.
#   PACKAGES    What users of a static library link too, as find_package knows it,
#   PKG_CONFIG  as pkg-config does,
#   DEBIAN      and as Debian does.
function(placement_install_library target description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;PACKAGES;PKG_CONFIG;DEBIAN")
  if(NOT TARGET ${target})
    return()
  endif()
  get_target_property(name ${target} EXPORT_NAME)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    unset(arg_PACKAGES)
    unset(arg_PKG_CONFIG)
    unset(arg_DEBIAN)
  endif()

  add_dependencies(placement_installable ${target})
  install(TARGETS ${target} EXPORT placement-${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT placement-${name} NAMESPACE placement:: FILE targets-${name}.cmake
          DESTINATION ${package_dir})
  string(JOIN " " needed ${arg_USES})
  string(JOIN " " packages ${arg_PACKAGES})
  string(APPEND component_table "  set(components_of_${name} ${needed})\n"
                                "  set(packages_of_${name} ${packages})\n")

  # placement.pc and libplacement, placement-io.pc and libplacement_io, and so on.
  set(modules ${name} ${arg_USES})
  list(TRANSFORM modules PREPEND placement-)
  list(TRANSFORM modules REPLACE placement-placement placement)
  list(POP_FRONT modules module)
  string(REPLACE - _ library ${module})
  string(JOIN " " requires ${modules} ${arg_PKG_CONFIG})
  if(Threads IN_LIST arg_PACKAGES)
    set(link_flags " -pthread")
  endif()
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/placement.pc.in ${generated}/${module}.pc @ONLY)
  install(FILES ${generated}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

  list(APPEND components ${name})
  list(APPEND debian_packages ${arg_DEBIAN})
  return(PROPAGATE components component_table debian_packages)
endfunction()

# A host's variables of these names would show through.
set(components "")
set(component_table "")
set(debian_packages "")
set(link_flags "")

placement_install_library(placement_core "${PROJECT_DESCRIPTION}"
  PACKAGES fmt LibRE2 TBB Threads PKG_CONFIG fmt re2 tbb DEBIAN libfmt-dev libre2-dev libtbb-dev)
placement_install_library(placement_io "JSON and YAML for the placement engine"
  USES placement
  PACKAGES simdjson LibYAML LibLua PKG_CONFIG simdjson yaml-0.1 lua5.1
  DEBIAN libsimdjson-dev libyaml-dev liblua5.1-0-dev)
placement_install_library(placement_http "HTTP extenders for the placement engine"
  USES placement io
  PACKAGES CURL PKG_CONFIG libcurl DEBIAN "libcurl4-openssl-dev | libcurl-dev")
placement_install_library(placement_kube "A Kubernetes client that feeds the placement engine"
  USES placement io
  PACKAGES CURL PKG_CONFIG libcurl DEBIAN "libcurl4-openssl-dev | libcurl-dev")
if(PLACEMENT_BUILD_SERVICE)
  set(for_service PACKAGES OpenSSL spdlog PKG_CONFIG openssl spdlog prometheus-cpp-core grpc++
                  DEBIAN libssl-dev libspdlog-dev prometheus-cpp-dev libgrpc++-dev)
endif()
placement_install_library(placement_main "The command line, for a program with its own plugins"
  USES placement io http kube ${for_service})
placement_install_library(placement_testing "Fixtures for testing plugins of the placement engine"
  USES placement)
placement_install_library(placement_c "The C API of the placement engine")
install(DIRECTORY include/placement TYPE INCLUDE PATTERN detail EXCLUDE)

list(JOIN components " " components)
configure_file(cmake/placement-config.cmake.in ${generated}/placement-config.cmake @ONLY)
write_basic_package_version_file(${generated}/placement-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/placement-config.cmake ${generated}/placement-config-version.cmake
              cmake/FindLibLua.cmake cmake/FindLibRE2.cmake cmake/FindLibYAML.cmake
        DESTINATION ${package_dir})

# The script comes from the binary itself, and is installed as `path` within the data folder.
function(placement_install_completion shell path)
  set(script ${generated}/completion.${shell})
  add_custom_command(OUTPUT ${script}
    COMMAND placement_cli completion ${shell} > ${script} DEPENDS placement_cli VERBATIM)
  add_custom_target(placement_${shell}_completion ALL DEPENDS ${script})
  add_dependencies(placement_installable placement_${shell}_completion)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endfunction()

if(PLACEMENT_BUILD_CLI)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET placement_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
  add_dependencies(placement_installable placement_cli)
  install(TARGETS placement_cli)
  if(NOT CMAKE_CROSSCOMPILING)
    placement_install_completion(bash bash-completion/completions/placement)
    placement_install_completion(zsh zsh/site-functions/_placement)
    placement_install_completion(fish fish/vendor_completions.d/placement.fish)
  endif()
endif()

install(DIRECTORY samples schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/placement
        USE_SOURCE_PERMISSIONS REGEX /samples/CMakeLists.txt$ EXCLUDE)
install(DIRECTORY bindings DESTINATION ${CMAKE_INSTALL_DATADIR}/placement
        PATTERN CMakeLists.txt EXCLUDE PATTERN *_test.go EXCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The placement maintainers" CACHE STRING "The Maintainer of the .deb")
  set(CPACK_PACKAGE_DESCRIPTION "Decides which clusters of a Kubernetes fleet, and which of their nodes,
a workload's replicas go to. This package has the command line, the
libraries and their headers.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  list(REMOVE_DUPLICATES debian_packages)
  list(JOIN debian_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  include(CPack)
endif()
