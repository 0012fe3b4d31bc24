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
add_library(kcmping-core STATIC
    base/console.cpp base/exhaustion.cpp base/file.cpp base/signals.cpp base/spelling.cpp
    base/text.cpp base/units.cpp

    result/checkup.cpp result/comparison.cpp result/failure.cpp result/gates.cpp result/hint.cpp
    result/histogram.cpp result/loading.cpp result/merge.cpp result/record.cpp result/report.cpp
    result/run.cpp result/statistics.cpp

    output/checkup_text.cpp output/comparison_table.cpp output/conditions.cpp output/explanation.cpp
    output/json.cpp output/ladder.cpp output/layout.cpp output/progress.cpp output/summary.cpp

    host/address.cpp host/devices.cpp host/job.cpp host/kernel_state.cpp host/module.cpp
    host/module_file.cpp host/owned_job.cpp host/ports.cpp host/program.cpp host/waiter.cpp

    cli/krping.cpp cli/options.cpp cli/parser.cpp cli/place.cpp cli/suggestion.cpp cli/values.cpp

    run/advice.cpp run/client.cpp run/rota.cpp run/routes.cpp run/setup.cpp run/sweep.cpp
    run/trial.cpp

    commands/compare.cpp commands/doctor.cpp commands/krping.cpp commands/list.cpp
    commands/serve.cpp commands/stop.cpp commands/version.cpp commands/workload.cpp)
target_include_directories(kcmping-core PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(kcmping-core PUBLIC ${version_lines})
target_link_libraries(kcmping-core PUBLIC
    CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

add_executable(kcmping main.cpp)
target_link_libraries(kcmping PRIVATE kcmping-core)

if(KCMPING_TESTS)
    find_package(GTest REQUIRED)
    add_executable(kcmping-tests
        tests/base_test.cpp tests/cli_test.cpp tests/comparison_test.cpp tests/doctor_test.cpp
        tests/host_test.cpp tests/json_test.cpp tests/krping_test.cpp tests/output_test.cpp
        tests/result_test.cpp tests/statistics_test.cpp)
    target_compile_options(kcmping-tests PRIVATE -O0)
    target_link_libraries(kcmping-tests PRIVATE kcmping-core GTest::gmock GTest::gtest_main)
endif()

add_subdirectory(report)
