# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# The cards that softib can stand in for. Part of scripts/vm.

CARDS='mlx4|mlx5|bnxt_re|irdma|hns|erdma|hfi1'

check_card_option()
{
	[[ $card ]] || return 0
	$ib || usage_error "--card needs --ib"
	[[ $card =~ ^($CARDS)(,($CARDS))?$ ]] ||
		usage_error "--card takes one or two of ${CARDS//|/ }, not '$card'"
}
