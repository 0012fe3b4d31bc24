# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion for kcmping(8). It reads commands, options and choices from --help.

_kcmping_commands()
{
	"$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'
}

# _kcmping_options PROGRAM COMMAND: a line for each, such as "-s,--size SIZE"
_kcmping_options()
{
	"$1" "$2" --help 2>/dev/null | sed -n 's/^  \(-[^ ]\+\( [^ ]\+\)\?\).*/\1/p'
}

# _kcmping_devices PROGRAM: those on which a test can run
_kcmping_devices()
{
	"$1" doctor 2>/dev/null | awk '
		$2 == "port" { device = $1 }
		$2 == "can" && $3 == "work" && !seen[device]++ { print device }'
}

_kcmping_entries()
{
	local path

	for path in "$1"/*/; do
		path=${path%/}
		[[ ! -d $path ]] || printf '%s\n' "${path##*/}"
	done
}

# _kcmping_candidates PROGRAM COMMAND WORD PREVIOUS: fails if files are wanted
_kcmping_candidates()
{
	local names value options=

	while read -r names value; do
		options+=${names/,/$'\n'}$'\n'
		[[ $value && ,$names, == *,"$4",* ]] || continue
		case $4 in
		--device) _kcmping_devices "$1" ;;
		-I | --source) _kcmping_entries /sys/class/net ;;
		-o | --output | --junit | --textfile) return 1 ;;
		*) [[ $value != [a-z]*'|'* ]] || echo "${value//|/$'\n'}" ;;
		esac
		return 0
	done < <(_kcmping_options "$1" "$2")

	if [[ $3 == -* ]]; then
		echo "$options"
	elif [[ $2 == help ]]; then
		_kcmping_commands "$1"
	elif [[ $2 == report ]]; then
		return 1
	elif [[ $2 == stop || $2 == wait ]]; then
		_kcmping_entries /sys/kernel/config/kcmping
	elif [[ $options == *--dgid* ]]; then
		compgen -A hostname
	fi
	return 0
}

_kcmping()
{
	local word=$2 previous=$3 candidate candidates

	# bash makes three words of --option=value.
	[[ $word != = ]] || word=
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		candidates=$(_kcmping_commands "$1")$'\nhelp\nversion\n--help\n--version'
	elif ! candidates=$(_kcmping_candidates "$1" "${COMP_WORDS[1]}" "$word" "$previous"); then
		compopt -o default 2>/dev/null
		return 0
	fi

	# Not compgen -W, which would expand a job's name.
	while IFS= read -r candidate; do
		[[ $candidate && $candidate == "$word"* ]] || continue
		printf -v candidate %q "$candidate"
		COMPREPLY+=("$candidate")
	done <<<"$candidates"
}

complete -F _kcmping kcmping
