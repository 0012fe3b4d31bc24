# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016
#
# Linters for scripts, documents and licence tags. Part of scripts/lint.

shell_scripts()
{
	sources . | xargs -d '\n' awk '
		FILENAME ~ /\.(sh|bash)$/ || /^#!.*[\/ ](ba)?sh( |$)/ { print FILENAME }
		{ nextfile }'
}

lint_shellcheck()
{
	shell_scripts | in_parallel -n 8 shellcheck -x -P SCRIPTDIR -f gcc
}

lint_python()
{
	sources . -name '*.py' | xargs -d '\n' flake8 --max-line-length 100
	sources . -name '*.py' | xargs -d '\n' mypy --strict --no-error-summary --cache-dir /dev/null
}

lint_spdx()
{
	local file status=0 files

	files=$(shell_scripts && sources . -regextype egrep -regex \
		'.*(\.(c|h|cpp|hpp|py|rst|cmake|config)|/(Makefile|Kbuild|CMakeLists\.txt))')
	while read -r file; do
		[[ $(head -n 2 "$file") == *"SPDX-License-Identifier: GPL-2.0-only"* ]] && continue
		echo "$file:1: no SPDX tag for GPL-2.0-only in the first two lines"
		status=1
	done <<<"$files"
	return $status
}

lint_rst()
{
	sources Documentation -name '*.rst' | in_parallel -I {} \
		rst2pseudoxml --report=warning --exit-status=warning --syntax-highlight=none {} /dev/null
}
