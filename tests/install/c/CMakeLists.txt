# A project in C alone, which scripts/test-install builds against an installed tree.
cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES C)

find_package(placement REQUIRED COMPONENTS c)
add_executable(embed ${SAMPLES}/embed.c)
target_link_libraries(embed PRIVATE placement::c)
