#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Native InfiniBand under OpenSM: paths, workloads, COMM_EST and faults on the link.

# shellcheck source=selftests/lib/ib.sh
source "${0%/*}/lib/ib.sh"

both_ports_are_active()
{
	subnet
	expect ibstat "$(ibstat)" "*CA 'softib0'*State: Active*LinkUp*CA 'softib1'*State: Active*"
}

# saquery prints the MTU, rate and lifetime as codes, under two bits of selector.
the_path_is_the_one_that_saquery_gives()
{
	local line rates=([2]=2500 [3]=10000 [6]=20000 [7]=40000)
	local -A sa

	subnet
	saquery -C softib0 -t 10000 PathRecord --sgid "${IB_GID[0]}" --dgid "${IB_GID[1]}" \
		--pkey 0xffff >"$TMP/path"
	while read -r line; do
		sa[${line%%.*}]=${line##*.}
	done <"$TMP/path"
	holds "${sa[slid]} > 0 && ${sa[dlid]} > 0 && ${sa[slid]} != ${sa[dlid]}"

	serve_both
	go_all count=1
	all_end state=passed device=softib0 transport=infiniband \
		"path.sgid=${sa[sgid]}" "path.dgid=${sa[dgid]}" \
		"path.slid=${sa[slid]}" "path.dlid=${sa[dlid]}" \
		"path.sl=$((sa[sl]))" "path.pkey=$((sa[pkey]))" \
		"path.mtu=$((128 << (sa[mtu] & 0x3f)))" "path.rate=${rates[sa[rate] & 0x3f]}" \
		"path.packet_life_time=$((sa[pkt_life] & 0x3f))"
}

every_workload_passes()
{
	local test tests=(
		workload=ping
		'workload=ping reg=per-io invalidate=send'
		workload={lat,bw}' op='{send,write,read,'atomic size=8'}
		'workload=bw op=write reg=per-io'
		workload=bw' size=140001 offset=9 op='{send,read}
	)

	subnet
	serve_both
	for test in "${tests[@]}"; do
		echo "$test"
		# shellcheck disable=SC2086 # several settings
		go_all count=3 warmup=0 depth=2 verify=1 op=auto size=200 offset=0 reg=once \
		       invalidate=local $test
		all_end state=passed ops=3
	done
	served ib_cm 0
	has state=passed device=softib1
}

the_two_cms_talk_to_each_other()
{
	subnet
	serve_both
	go by_ib_cm count=1 "port=${PORT[rdma_cm]}"
	go by_rdma_cm count=1 "port=${PORT[ib_cm]}"
	ends by_ib_cm state=passed peer_cm=rdma_cm
	ends by_rdma_cm state=passed peer_cm=ib_cm
}

the_tool_needs_no_ip()
{
	subnet
	at_exit ipoib_configure
	printf 'address flush dev %s\n' "${IB_NETDEV[@]}" | ip -batch -
	serve ib_cm service_id=0x1122334455667788
	tool 0 ping -c 1 --json --dgid "${IB_GID[1]}" --device softib0 --ib-port 1 \
	     --pkey "$IB_PKEY" --service-id 0x1122334455667788
	json ".runs[0] | .ops == 1 and .cm == \"ib_cm\" and .device == \"softib0\" and
	      .peer.address == \"${IB_GID[1]}\" and .path.pkey == $((IB_PKEY))"
}

compare_shows_the_cost_of_the_query()
{
	subnet
	serve_both
	tool 0 compare "${IB_ADDRESS[1]}" -I "${IB_ADDRESS[0]}" -t 0.5 --json
	json '(.comparison.metrics[] | select(.name == "resolve_route") |
	       .rdma_cm > 0 and .ib_cm > 0) and all(.runs[]; .path.dlid > 0)'
}

the_async_event_establishes_a_raw_server()
{
	local way number=0

	subnet
	drop rtu
	serve ib_cm notify=event
	for way in "${WAYS[@]}"; do
		go "$way" count=2 "port=${PORT[ib_cm]}"
		ends "$way" state=passed ops=2 established_by=event
		timeline "$way"
		in_order peer.{qp_rtr,comm_est,notify,established}
		served ib_cm $((number++))
		has state=passed established_by=event
	done
	switch_is dropped ">= ${#WAYS[@]}"
}

# rdma_accept() has moved the QP past RTR before any data can come.
an_rdma_cm_server_gets_no_such_event()
{
	subnet
	drop rtu
	serve rdma_cm
	go by_rdma_cm count=2
	ends by_rdma_cm state=passed established_by=receive
	timeline by_rdma_cm
	in_order peer.{first_receive,notify,established}
	[[ ${EVENTS[peer]} != *comm_est* ]] || fail "${EVENTS[peer]}"
}

# kcmping's own messages are shorter than the threshold.
a_corrupted_payload_is_found()
{
	local op

	subnet
	serve ib_cm
	for op in send write read; do
		ib_switch corrupt=2000
		go by_gid workload=bw "op=$op" size=2000 count=2 warmup=0 verify=1
		ends by_gid state=failed error.reason=corrupt error.corrupt.offset=1000
		switch_is corrupt '== 0'
	done
	ib_switch corrupt=2000
	tool 3 ping -c 1 -s 2000 --dgid "${IB_GID[1]}" --device softib0
}

a_link_that_goes_down_ends_the_run()
{
	local way

	subnet
	serve_both
	go_all interval=0.05
	for way in "${WAYS[@]}"; do
		await progressed "$way"
	done
	ib_switch link=0
	all_end state=failed error.reason=port_down

	go_all
	all_end state=failed error.reason=port_down ops=0

	subnet
	go_all count=1
	all_end state=passed
}

knows_its_neighbour()
{
	[[ $(ip neighbour show "${IB_ADDRESS[1]}") == *"${IB_LLADDR[1]}"* ]]
}

arp_crosses_the_link_by_multicast()
{
	subnet
	at_exit ipoib_configure
	ip -batch - <<-END
		neighbour delete ${IB_ADDRESS[1]} dev ${IB_NETDEV[0]}
		neighbour add ${IB_ADDRESS[1]} dev ${IB_NETDEV[0]} use
	END
	await knows_its_neighbour
}

# bnxt_re has a local DMA lkey and pages of more than one size, which plain lacks.
the_adapter_refuses_what_a_card_would()
{
	cards "$1"
	check_adapters
}

bad_switches_are_refused()
{
	local pair

	subnet
	for pair in drop_class=256 drop_attribute=0x10000 dropped=1 corrupt=-1 link=2 plugged0=on \
		    path_mtu=8 fatal0=0 cq_error1=2 'raise0=nonesuch 1' raise0=1; do
		! ib_switch "$pair" 2>/dev/null || fail "$pair was taken"
	done
	for pair in mlx mlx55 'mlx5,' mlx5,mlx4,hns; do
		! set_file /sys/module/softib/parameters/cards "$pair" 2>/dev/null ||
			fail "$pair was taken"
	done
	ib_is_active
}

# With no hint, the route to the server would pick the server's own device.
hints_choose_the_ipoib_interface()
{
	local cm

	subnet
	serve_both
	for cm in "${CMS[@]}"; do
		passes "cm=$cm" count=1 source= "address=${IB_ADDRESS[1]}" device=softib0
		has device=softib0 "local.address=${IB_ADDRESS[0]}"
		fails no_device "source=${IB_ADDRESS[1]}" "address=${IB_ADDRESS[0]}"
		has "error.message=no RDMA device softib0 is on *${IB_ADDRESS[1]}"
	done
	go by_gid interface=lo
	ends by_gid state=failed error.reason=unsupported
}

run_ib_cases \
	both_ports_are_active \
	the_path_is_the_one_that_saquery_gives \
	every_workload_passes \
	the_two_cms_talk_to_each_other \
	hints_choose_the_ipoib_interface \
	the_tool_needs_no_ip \
	compare_shows_the_cost_of_the_query \
	the_async_event_establishes_a_raw_server \
	an_rdma_cm_server_gets_no_such_event \
	a_corrupted_payload_is_found \
	a_link_that_goes_down_ends_the_run \
	arp_crosses_the_link_by_multicast \
	bad_switches_are_refused \
	'the_adapter_refuses_what_a_card_would '{plain,bnxt_re}
