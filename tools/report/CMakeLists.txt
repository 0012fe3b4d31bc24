# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping-report, which "kcmping report" runs. Each line includes only itself and those above it.
add_library(kcmping-reporting STATIC
    files.cpp options.cpp lines.cpp framing.cpp document.cpp
    settings.cpp figure.cpp directory.cpp survey.cpp
    pairing.cpp change.cpp differences.cpp gate.cpp gate_table.cpp
    hosts.cpp matrix.cpp host_tables.cpp findings.cpp
    html.cpp child.cpp gnuplot.cpp lettering.cpp chart.cpp plots.cpp matrix_html.cpp
    page.cpp terminal.cpp json_output.cpp junit_output.cpp report.cpp)
target_link_libraries(kcmping-reporting PUBLIC kcmping-common)

add_executable(kcmping-report main.cpp)
target_link_libraries(kcmping-report PRIVATE kcmping-reporting)

if(KCMPING_TESTS)
    sources_in(report_tests tests)
    target_sources(kcmping-tests PRIVATE ${report_tests})
    target_link_libraries(kcmping-tests PRIVATE kcmping-reporting)
    target_compile_definitions(kcmping-tests PRIVATE
        KCMPING_SAVED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/tests/saved"
        KCMPING_PROGRAM="$<TARGET_FILE:kcmping>")
    add_dependencies(kcmping-tests kcmping kcmping-report)
endif()
