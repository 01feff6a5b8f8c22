file(GLOB controller_tests CONFIGURE_DEPENDS *.cpp)
add_test_binary(placement_controller_tests ${controller_tests})
target_link_libraries(placement_controller_tests PRIVATE placement::cli fmt::fmt)
