#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The kernel's own storage protocols over RDMA, with both ends on this machine and no
# daemon or package. Each *_down also undoes an *_up that failed half way.

# shellcheck disable=SC2034 # for those that source this

NVME_PORT=4420
NVME_NAME=nqn.2014-08.org.example:kcmping
NVMET_PORT=/sys/kernel/config/nvmet/ports/7174
NVMET_SUBSYSTEM=/sys/kernel/config/nvmet/subsystems/$NVME_NAME

NFS_PORT=20049
NFS_EXPORT=/run/kcmping-nfs/export
NFS_MOUNT=/run/kcmping-nfs/mount
NFSD=/proc/fs/nfsd

# storage_set DIR FILE=VALUE...
storage_set()
{
	local pair

	for pair in "${@:2}"; do
		echo "${pair#*=}" >"$1/${pair%%=*}" || return
	done
}

storage_await()
{
	local deadline=$((SECONDS + ${KCMPING_PATIENCE:-90}))

	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.1
	done
}

nvme_load()
{
	modprobe -qa nvmet-rdma nvme-rdma && modprobe -q null_blk irqmode=0
}

# nvme_target_up IPV4 PORT: it serves a disk that completes at once and stores nothing
nvme_target_up()
{
	nvme_load && mkdir "$NVMET_PORT" "$NVMET_SUBSYSTEM"{,/namespaces/1} &&
		storage_set "$NVMET_SUBSYSTEM" attr_allow_any_host=1 \
			namespaces/1/{device_path=/dev/nullb0,enable=1} &&
		storage_set "$NVMET_PORT" addr_{trtype=rdma,adrfam=ipv4,traddr="$1",trsvcid="$2"} &&
		ln -s "$NVMET_SUBSYSTEM" "$NVMET_PORT/subsystems/"
}

nvme_target_down()
{
	local dir

	rm -f "$NVMET_PORT/subsystems/$NVME_NAME"
	for dir in "$NVMET_PORT" "$NVMET_SUBSYSTEM"{/namespaces/1,}; do
		[[ ! -d $dir ]] || rmdir "$dir" || return
	done
}

# Sets NVME_DISK. With multipath, the disk is its subsystem's and not its controller's.
nvme_find_disk()
{
	local disk name

	for disk in /sys/block/nvme*; do
		NVME_DISK=/dev/${disk##*/}
		read -r name 2>/dev/null <"$disk/device/subsysnqn" || continue
		[[ $name != "$NVME_NAME" || ! -b $NVME_DISK ]] || return 0
	done
	return 1
}

# nvme_host_up IPV4 PORT [SOURCE]: with one I/O queue; sets NVME_DISK
nvme_host_up()
{
	local options=transport=rdma,nqn=$NVME_NAME,nr_io_queues=1,keep_alive_tmo=600

	echo "$options,traddr=$1,trsvcid=$2${3:+,host_traddr=$3}" >/dev/nvme-fabrics &&
		storage_await nvme_find_disk
}

nvme_host_down()
{
	local controller name

	for controller in /sys/class/nvme/*; do
		read -r name 2>/dev/null <"$controller/subsysnqn" || continue
		[[ $name != "$NVME_NAME" ]] || storage_set "$controller" delete_controller=1 || return
	done
}

nfs_load()
{
	modprobe -qa nfsd nfsv4 rpcrdma
}

# nfs_export CLIENT: the answers that mountd would give, ahead of the questions
nfs_export()
{
	local never=2147483647 nobody=65534
	local flags=$((0x2000 | 0x400 | 0x2)) # fsid=0, no_subtree_check, insecure

	storage_set /proc/net/rpc "auth.unix.ip/channel=nfsd $1 $never kcmping" \
		"nfsd.export/channel=kcmping $NFS_EXPORT $never $flags $nobody $nobody 0" \
		"nfsd.fh/channel=kcmping 1 \\x00000000 $never $NFS_EXPORT"
}

# nfsd ends its grace period on demand only if it has somewhere to keep track of clients,
# and it takes a plain directory for that only in some configurations.
nfs_start_threads()
{
	[[ ! -f $NFSD/nfsv4recoverydir ]] || storage_set "$NFSD" "nfsv4recoverydir=$NFS_EXPORT"
	storage_set "$NFSD" nfsv4gracetime=10 'versions=-3 +4' "portlist=rdma $NFS_PORT" threads=2 ||
		return
	storage_set "$NFSD" v4_end_grace=Y 2>/dev/null || true
	storage_await grep -q Y "$NFSD/v4_end_grace"
}

# nfs_server_up CLIENT: it serves an empty tmpfs by NFSv4, which needs no rpcbind
nfs_server_up()
{
	nfs_load && mkdir -p "$NFS_EXPORT" && mount -t tmpfs kcmping "$NFS_EXPORT" &&
		mount -t nfsd nfsd "$NFSD" && nfs_start_threads && nfs_export "$1"
}

nfs_server_down()
{
	if [[ -f $NFSD/threads ]]; then
		storage_set "$NFSD" threads=0 && umount "$NFSD" || return
	fi
	[[ ! -d $NFS_EXPORT ]] || { umount -ql "$NFS_EXPORT"; rmdir "$NFS_EXPORT"; }
}

# by_way_of NETDEV SOURCE IPV4 COMMAND...: meanwhile this machine's own address is a neighbour's
by_way_of()
{
	local status=0 table=7174

	ip -batch - <<-END || return
		route add $3 dev $1 src $2 table $table
		rule add pref 1 iif lo to $3 lookup $table
		rule add pref 2 lookup local
		rule delete pref 0
	END
	"${@:4}" || status=$?
	ip -batch - <<-END || return
		rule add pref 0 lookup local protocol kernel
		rule delete pref 2
		rule delete pref 1
		route flush table $table
	END
	return $status
}

# nfs_client_up IPV4 SOURCE NETDEV: on NFS_MOUNT. NFS cannot bind a source, so it is routed.
nfs_client_up()
{
	mkdir -p "$NFS_MOUNT" &&
		by_way_of "$3" "$2" "$1" mount -i -t nfs4 "$1:/" "$NFS_MOUNT" \
			-o "vers=4.2,proto=rdma,port=$NFS_PORT,addr=$1,clientaddr=$2,soft"
}

nfs_client_down()
{
	[[ ! -d $NFS_MOUNT ]] || { umount -qi "$NFS_MOUNT"; rmdir "$NFS_MOUNT"; }
}
