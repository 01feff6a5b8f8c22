# Builders, fixtures and fakes for testing a plugin. It works with any test framework.
add_library(placement_testing builders.cpp fake_handle.cpp fake_host.cpp fake_nominator.cpp
  fake_waiting_placement.cpp fixture.cpp provider_contract.cpp scheduler_fixture.cpp)
placement_public_library(placement_testing testing)
target_link_libraries(placement_testing PUBLIC placement::placement)

# Optimising it would cost more time than it saves.
target_compile_options(placement_testing PRIVATE -O0)
