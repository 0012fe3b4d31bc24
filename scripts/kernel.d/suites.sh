# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# Reach Debian's other suites through sources lists and apt state of our own,
# under $CACHE/apt. The host's stay as they are, and name the mirror.

# Where to look for each kernel. Suites that are joined by "+" are used together, and
# ":" names another architecture. experimental is left out, since it has release candidates.
declare -A SUITES=(
	[5.10]=bullseye+bullseye-security
	[latest]="stable+stable-backports unstable"
	[ppc64el]=bookworm+bookworm-security:ppc64el
	[s390x]=bookworm:s390x
)

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# mirror_of LABEL: the host's mirror of the archive "Debian" or "Debian-Security".
mirror_of()
{
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p | grep .
}

# sources_list SUITES
sources_list()
{
	local suite label mirror

	for suite in ${1//+/ }; do
		[[ $suite == *-security ]] && label=Debian-Security || label=Debian
		mirror=$(mirror_of $label || { apt_update && mirror_of $label; }) ||
			die "the host's apt sources have no mirror of $label"
		echo "deb [signed-by=$KEYRING] $mirror $suite main"
	done
}

# use_suites SUITES: from here on, apt sees only these, and no package as installed.
use_suites()
{
	APT=(-c "$CACHE/apt/$1/apt.conf")
}

# fetch_lists SUITES
fetch_lists()
{
	local state=$CACHE/apt/$1 arch=amd64

	[[ $1 != *:* ]] || arch=${1#*:}
	say "updating the package lists of $1"
	mkdir -p "$state"/{lists,cache/archives}/partial "$state/empty"
	sources_list "${1%:*}" >"$state/sources.list"
	cat >"$state/apt.conf" <<-END
		Dir::Etc::SourceList "$state/sources.list";
		Dir::Etc::SourceParts "$state/empty";
		Dir::Etc::Preferences "$state/empty/preferences";
		Dir::Etc::PreferencesParts "$state/empty";
		Dir::State "$state";
		Dir::State::Lists "$state/lists";
		Dir::State::Status "/dev/null";
		Dir::Cache "$state/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		APT::Install-Recommends "false";
		Acquire::Languages "none";
		#clear APT::Architectures;
		#clear APT::Default-Release;
		#clear APT::Update;
		APT::Architecture "$arch";
		APT::Architectures { "$arch"; "amd64"; };
	END
	use_suites "$1"
	quietly apt-get "${APT[@]}" update --error-on=any
}

# download_with_dependencies DIR PACKAGE...
download_with_dependencies()
{
	mkdir -p "$1/partial"
	quietly apt-get "${APT[@]}" -o Dir::Cache::Archives="$1" -o Debug::NoLocking=true \
		install --download-only --yes "${@:2}"
}

# offers KERNEL: a line "VERSION SUITES" for each version that its suites have.
offers()
{
	local suites

	for suites in ${SUITES[$1]}; do
		fetch_lists "$suites"
		apt-cache "${APT[@]}" show "$(metapackage image "$1")" |
			sed -n "s/^Version: \\(.*\\)/\\1 $suites/p"
	done
}

# update_suites KERNEL: note its highest version, and the suites that have it.
update_suites()
(
	lock "$CACHE/apt/lock" "the package lists"
	all=$(offers "$1") best=0
	[[ $all ]] || die "Debian offers no kernel for '$1'"
	while read -r offer; do
		dpkg --compare-versions "${offer% *}" le "${best% *}" || best=$offer
	done <<<"$all"
	echo "$best" >"$CACHE/apt/$1.new"
	mv "$CACHE/apt/$1.new" "$CACHE/apt/$1.version"
)

# choose_suites KERNEL: set version, and turn apt to the suites that have it.
choose_suites()
{
	local suites

	[[ -s $CACHE/apt/$1.version ]] || update_suites "$1"
	read -r version suites <"$CACHE/apt/$1.version"
	use_suites "$suites"
}
