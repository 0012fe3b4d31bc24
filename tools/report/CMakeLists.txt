# SPDX-License-Identifier: GPL-2.0-only
#
# "kcmping report". It uses base/, result/ and output/, and the rest of the tool uses only
# report.h. Each line here includes only itself and those above it.
target_sources(kcmping-core PRIVATE
    files.cpp framing.cpp document.cpp
    settings.cpp survey.cpp figure.cpp differences.cpp matrix.cpp findings.cpp
    html.cpp gnuplot.cpp axis.cpp chart.cpp plots.cpp matrix_html.cpp
    page.cpp terminal.cpp report.cpp)

if(KCMPING_TESTS)
    target_sources(kcmping-tests PRIVATE
        tests/findings_test.cpp tests/page_test.cpp tests/reading_test.cpp)
    target_compile_definitions(kcmping-tests PRIVATE
        KCMPING_SAVED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/tests/saved")
endif()
