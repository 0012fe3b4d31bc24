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
# kcmping looks for kcmping-report in its own directory.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

set(version_header "${PROJECT_SOURCE_DIR}/../kmod/base/version.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" version_lines REGEX "^#define KCMPING_(VERSION|INTERFACE|REVISION)[ \t]")
list(TRANSFORM version_lines REPLACE "^#define ([A-Z_]+)[ \t]+" "\\1=")

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_library(KMOD_LIBRARY kmod REQUIRED)

# Sets the variable to the source files in these folders.
function(sources_in variable)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
    file(GLOB files CONFIGURE_DEPENDS ${patterns})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()

# What both programs use. Here and below, a folder includes only itself and those before it.
sources_in(common base result output)
add_library(kcmping-common STATIC ${common})
target_include_directories(kcmping-common PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(kcmping-common PUBLIC ${version_lines})
target_link_libraries(kcmping-common PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

sources_in(control host cli run doctor watch commands)
add_library(kcmping-control STATIC ${control})
target_link_libraries(kcmping-control PUBLIC kcmping-common Threads::Threads "${KMOD_LIBRARY}")

add_executable(kcmping main.cpp)
target_link_libraries(kcmping PRIVATE kcmping-control)

if(KCMPING_TESTS)
    find_package(GTest REQUIRED)
    sources_in(tests tests)
    add_executable(kcmping-tests ${tests})
    target_compile_options(kcmping-tests PRIVATE -O0)
    target_link_libraries(kcmping-tests PRIVATE kcmping-control GTest::gmock GTest::gtest_main)
endif()

add_subdirectory(report)
