# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the packages of every distribution are made from.

# The parts of the tree that building them needs.
PACKAGE_SOURCE=(Documentation Kbuild LICENSE kmod scripts tools)

package_version()
{
	sed -n 's/^#define KCMPING_VERSION\s*"\(.*\)"/\1/p' "$ROOT/kmod/base/version.h"
}

# That of the last commit, so that a build can be repeated.
package_time()
{
	echo "${SOURCE_DATE_EPOCH:-$(git -C "$ROOT" log -1 --format=%ct 2>/dev/null || date +%s)}"
}

package_maintainer()
{
	sed -n 's/^Maintainer: //p' "$SCRIPTS/debian/control"
}
