// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the kernel's storage protocols need of a port, with their default settings. Paths and
 * figures are those of Linux 6.12. A protocol that adapts to a limit has no need listed for it.
 */

#include <linux/sizes.h>

#include "verbs/ulp.h"

#define NVME_DEPTH		128	/* NVMF_DEF_QUEUE_SIZE */
#define NFS_SEGMENTS		(SZ_1M / PAGE_SIZE + 4)	/* RPCRDMA_MAX_SEGS */
#define NFS_MRS			16	/* RPCRDMA_MAX_HDR_SEGS */
#define SMB_CREDITS		255
#define KSMBD_IO_BYTES		SZ_8M	/* SMBD_DEFAULT_IOSIZE */
#define KSMBD_MR_PAGES		256U
#define KSMBD_SEND_SGES		4U

/* One side of one protocol, being held against a port. */
struct audit {
	const struct kcmping_port *port;
	const char *role;
	struct seq_buf *out;
	unsigned int nr_lacks;
};

static void check(struct audit *audit, const char *feature, u32 has, u32 needs, const char *when)
{
	if (has < needs)
		seq_buf_printf(audit->out, "%s%s:%s:%u:%u:%s", audit->nr_lacks++ ? "," : "",
			       audit->role, feature, has, needs, when);
}

/* It cannot run without this. */
static void need(struct audit *audit, const char *feature, u32 has, u32 needs)
{
	check(audit, feature, has, needs, "always");
}

/* It runs without this, but not with every peer or every buffer. */
static void want(struct audit *audit, const char *feature, bool has)
{
	check(audit, feature, has, true, "sometimes");
}

static u32 mr_pages(const struct kcmping_port *port)
{
	return port->max_mr_bytes / port->mr_page_size;
}

static void need_mrs(struct audit *audit, u32 pages, u32 page_size)
{
	const struct kcmping_port *port = audit->port;

	need(audit, "fast_reg", !!port->max_mr_bytes, true);
	if (!port->max_mr_bytes)
		return;
	need(audit, "mr_pages", mr_pages(port), pages);
	need(audit, "mr_page_size", port->mr_page_size, page_size);
}

static void need_queues(struct audit *audit, u32 wrs, u32 cqes)
{
	need(audit, "queue_depth", audit->port->max_wrs, wrs);
	need(audit, "cq_depth", audit->port->max_cqes, cqes);
}

/* Every client registers its caller's buffers as they lie, for the server to READ or WRITE. */
static void audit_any_client(struct audit *audit, u32 pages, u32 page_size)
{
	need_mrs(audit, pages, page_size);
	need(audit, "reads_in", audit->port->max_reads_in, 1);
	want(audit, "unaligned_mr", audit->port->mr_align == 1);
}

/* Every server uses drivers/infiniband/core/rw.c, which has to register a READ's sink on iWARP. */
static void audit_any_server(struct audit *audit, u32 own_mr_pages)
{
	if (audit->port->read_sink_access)
		need_mrs(audit, max(own_mr_pages, 1U), PAGE_SIZE);
	else if (own_mr_pages)
		need_mrs(audit, own_mr_pages, 0);
	need(audit, "reads_out", audit->port->max_reads_out, 1);
}

/*
 * drivers/nvme/host/rdma.c: nvme_rdma_create_queue_ib() keeps one page of an MR spare.
 * nvme_rdma_process_nvme_rsp() invalidates only what the target has not, and Linux's target does.
 */
static void audit_nvme_host(struct audit *audit)
{
	audit_any_client(audit, 2, SZ_4K);
	need_queues(audit, 3 * NVME_DEPTH + 1, 4 * NVME_DEPTH + 1);
	want(audit, "local_inv", audit->port->local_inv);
}

/*
 * drivers/nvme/target/rdma.c: nvmet_rdma_create_queue_ib(). nvmet_rdma_queue_response() sends with
 * invalidate if the host asks, as Linux's does. One capability has that and fast registration.
 */
static void audit_nvme_target(struct audit *audit)
{
	audit_any_server(audit, 0);
	need_queues(audit, NVME_DEPTH + 1, 3 * NVME_DEPTH + 1);
	want(audit, "send_with_inv", audit->port->max_mr_bytes);
}

/*
 * net/sunrpc/xprtrdma/frwr_ops.c: frwr_query_device(). A reply invalidates one MR at most,
 * and a call may have several.
 */
static void audit_nfs_client(struct audit *audit)
{
	audit_any_client(audit, DIV_ROUND_UP(NFS_SEGMENTS, NFS_MRS), PAGE_SIZE);
	need(audit, "send_sges", audit->port->max_send_sges, 3);
	need(audit, "local_inv", audit->port->local_inv, true);
}

/* net/sunrpc/xprtrdma/svc_rdma_transport.c: svc_rdma_accept() adapts to all else. */
static void audit_nfs_server(struct audit *audit)
{
	audit_any_server(audit, 0);
}

/*
 * fs/smb/client/smbdirect.c: _smbd_get_connection(). smb2pdu.c leaves invalidation to the
 * server, except in dialect 3.0.
 */
static void audit_smb_client(struct audit *audit)
{
	audit_any_client(audit, 1, PAGE_SIZE);
	need(audit, "send_sges", audit->port->max_send_sges, 6);
	need_queues(audit, SMB_CREDITS, SMB_CREDITS);
	want(audit, "local_inv", audit->port->local_inv);
}

/* The send queue has to hold the credits, and the READs or WRITEs of the largest I/O. */
static u32 ksmbd_send_wrs(const struct kcmping_port *port)
{
	u32 pages = min(mr_pages(port), KSMBD_MR_PAGES);
	u32 sges = max(port->max_read_sges, KSMBD_SEND_SGES);

	if (pages < 2)
		return SMB_CREDITS;
	return SMB_CREDITS + DIV_ROUND_UP(KSMBD_IO_BYTES / PAGE_SIZE, pages - 1) *
			     max(DIV_ROUND_UP(pages, sges) + 1, 4U);
}

/* fs/smb/server/transport_rdma.c: smb_direct_init_params() keeps one page of an MR spare. */
static void audit_smb_server(struct audit *audit)
{
	u32 wrs = ksmbd_send_wrs(audit->port);

	audit_any_server(audit, 2);
	need(audit, "send_sges", audit->port->max_send_sges, KSMBD_SEND_SGES);
	need_queues(audit, wrs, wrs);
}

static const struct {
	const char *name;
	void (*audit)(struct audit *audit);
} roles[] = {
	{ "nvme:client", audit_nvme_host },
	{ "nvme:server", audit_nvme_target },
	{ "nfs:client", audit_nfs_client },
	{ "nfs:server", audit_nfs_server },
	{ "smb:client", audit_smb_client },
	{ "smb:server", audit_smb_server },
};

/* Print the LACKS of /sys/kernel/kcmping/storage. */
void kcmping_ulp_print_lacks(struct seq_buf *out, const struct kcmping_port *port)
{
	struct audit audit = { .port = port, .out = out };
	int i;

	for (i = 0; i < ARRAY_SIZE(roles); i++) {
		audit.role = roles[i].name;
		need(&audit, "rc", port->has_rc, true);
		if (port->has_rc)
			roles[i].audit(&audit);
	}
	if (!audit.nr_lacks)
		seq_buf_printf(out, "none");
}
