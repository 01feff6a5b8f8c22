# Synthetic fleets, for `placement generate` and the benchmarks. Not part of the public API.
add_library(placement_generator STATIC bindings.cpp generator.cpp)
add_library(placement::generator ALIAS placement_generator)
target_include_directories(placement_generator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(placement_generator PUBLIC placement::placement PRIVATE fmt::fmt)
