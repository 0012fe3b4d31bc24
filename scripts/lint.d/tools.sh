# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Linters for the tool. Part of scripts/lint.

lint_clang_format()
{
	sources tools -regextype egrep -regex '.*\.(cpp|hpp|h)' |
		in_parallel clang-format --dry-run --Werror
}

# Nearly all the time goes on the libraries' headers, so each core gets its share of
# the sources as one translation unit. Their file-local names must not clash.
lint_clang_tidy()
{
	local units=$BUILD/lint/tidy

	"$SCRIPTS/deps" tool
	"$SCRIPTS/build" tool-config
	rm -rf "$units"
	mkdir -p "$units"
	sources tools -name '*.cpp' ! -path '*/tests/*' |
		sed "s|.*|#include \"$ROOT/&\" // NOLINT(bugprone-suspicious-include)|" >"$units/all"
	split -n "l/$(nproc)" --additional-suffix .cpp "$units/all" "$units/unit-"

	sources "$units" -name '*.cpp' | in_parallel -n 1 clang-tidy --quiet \
		--warnings-as-errors='*' --config-file tools/.clang-tidy -p "$BUILD/tools" 2>&1 |
		sed '/^[0-9]* warnings\? generated/d'
}
