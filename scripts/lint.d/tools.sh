# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Linters for the tool. Part of scripts/lint.

lint_clang_format()
{
	sources tools -regextype egrep -regex '.*\.(cpp|hpp|h)' |
		in_parallel clang-format --dry-run --Werror
}

# One translation unit of all the files named on standard input.
as_one_unit()
{
	sed "s|.*|#include \"$ROOT/&\" // NOLINT(bugprone-suspicious-include)|"
}

# Nearly all the time goes on the libraries' headers, so each program is checked as
# one translation unit. File-local names must not clash within a program.
lint_clang_tidy()
{
	local units=$BUILD/lint/tidy

	"$SCRIPTS/deps" tool
	"$SCRIPTS/build" tool-config
	rm -rf "$units"
	mkdir -p "$units"
	sources tools -name '*.cpp' ! -path '*/tests/*' >"$units/all"
	grep -v '^tools/report/' "$units/all" | as_one_unit >"$units/control.cpp"
	grep '^tools/report/' "$units/all" | as_one_unit >"$units/report.cpp"

	sources "$units" -name '*.cpp' | in_parallel -n 1 clang-tidy --quiet \
		--warnings-as-errors='*' --config-file tools/.clang-tidy -p "$BUILD/tools" 2>&1 |
		sed '/^[0-9]* warnings\? generated/d'
}
