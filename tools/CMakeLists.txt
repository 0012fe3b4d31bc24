# SPDX-License-Identifier: GPL-2.0-only
cmake_minimum_required(VERSION 3.20)
project(kcmping LANGUAGES CXX)

option(KCMPING_TESTS "Build kcmping-tests, which needs GoogleTest" OFF)

# The kernel does the measuring, so a small program that loads quickly is worth more than speed.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Library headers take most of the compiler's time, so files share them. Names must be unique.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files as one")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

set(version_header "${PROJECT_SOURCE_DIR}/../kmod/base/version.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" version_lines REGEX "^#define KCMPING_(VERSION|INTERFACE)[ \t]")
list(TRANSFORM version_lines REPLACE "^#define ([A-Z_]+)[ \t]+" "\\1=")

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# A folder includes only itself and those above it in this list.
foreach(folder base result output host cli run commands)
    file(GLOB in_folder CONFIGURE_DEPENDS "${folder}/*.cpp")
    list(APPEND core_sources ${in_folder})
endforeach()
add_library(kcmping-core STATIC ${core_sources})
target_include_directories(kcmping-core PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(kcmping-core PUBLIC ${version_lines})
target_link_libraries(kcmping-core PUBLIC
    CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

add_executable(kcmping main.cpp)
target_link_libraries(kcmping PRIVATE kcmping-core)

if(KCMPING_TESTS)
    find_package(GTest REQUIRED)
    file(GLOB test_sources CONFIGURE_DEPENDS tests/*.cpp)
    add_executable(kcmping-tests ${test_sources})
    target_compile_options(kcmping-tests PRIVATE -O0)
    target_link_libraries(kcmping-tests PRIVATE kcmping-core GTest::gmock GTest::gtest_main)
endif()

add_subdirectory(report)
