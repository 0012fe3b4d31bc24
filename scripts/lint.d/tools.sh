# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Linters for the tool. Part of scripts/lint.

lint_clang_format()
{
	sources tools -regextype egrep -regex '.*\.(cpp|hpp|h)' |
		in_parallel clang-format --dry-run --Werror
}

# A file takes up to a minute, so one that has passed is not checked again until
# it, a header or a setting changes.
lint_clang_tidy()
{
	local passed=$BUILD/lint/tidy-passed shared

	"$SCRIPTS/deps" tool
	"$SCRIPTS/build" tool-config
	shared=$(sources tools ! -name '*.cpp' | xargs -d '\n' cat | sha256sum)
	passed+=/${shared::16}
	mkdir -p "$passed"

	# shellcheck disable=SC2016
	sources tools -name '*.cpp' ! -path '*/tests/*' | in_parallel -n 1 bash -c '
		set -o pipefail
		stamp=$1/$(sha256sum "$3" | sha256sum | cut -c1-32)
		[[ -e $stamp ]] && exit
		clang-tidy --quiet --warnings-as-errors="*" -p "$2" "$3" 2>&1 |
			sed "/^[0-9]* warnings\? generated/d" && touch "$stamp"
	' tidy "$passed" "$BUILD/tools"
}
