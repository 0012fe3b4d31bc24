// SPDX-License-Identifier: GPL-2.0-only
/* "rdma link add" and "rdma link delete": on a busy guest, starting that program takes seconds. */

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>

#include "link.h"
#include "os.h"

struct search {
	const char *name;
	long index;
};

static struct nl_msg *new_message(int command, int flags)
{
	struct nl_msg *msg = nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags);

	if (!msg)
		die("cannot allocate a netlink message");
	return msg;
}

/* Send and free @msg, and wait for the end of its answer. */
static void talk(struct nl_msg *msg, nl_recvmsg_msg_cb_t on_reply, void *arg, const char *what)
{
	struct nl_sock *sock = nl_socket_alloc();
	int ret = sock ? nl_connect(sock, NETLINK_RDMA) : -NLE_NOMEM;

	if (ret >= 0)
		ret = nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, on_reply, arg);
	if (ret >= 0)
		ret = nl_send_auto(sock, msg);
	if (ret >= 0)
		ret = nl_recvmsgs_default(sock);
	if (ret < 0)
		die("cannot %s an RDMA link: %s", what, nl_geterror(ret));
	nl_socket_free(sock);
	nlmsg_free(msg);
}

static int match_device(struct nl_msg *msg, void *arg)
{
	struct nlattr *name = nlmsg_find_attr(nlmsg_hdr(msg), 0, RDMA_NLDEV_ATTR_DEV_NAME);
	struct nlattr *index = nlmsg_find_attr(nlmsg_hdr(msg), 0, RDMA_NLDEV_ATTR_DEV_INDEX);
	struct search *search = arg;

	if (name && index && !nla_strcmp(name, search->name))
		search->index = nla_get_u32(index);
	return NL_OK;
}

void link_add(const char *name, const char *driver, const char *netdev)
{
	struct nl_msg *msg = new_message(RDMA_NLDEV_CMD_NEWLINK, 0);

	nla_put_string(msg, RDMA_NLDEV_ATTR_DEV_NAME, name);
	nla_put_string(msg, RDMA_NLDEV_ATTR_LINK_TYPE, driver);
	nla_put_string(msg, RDMA_NLDEV_ATTR_NDEV_NAME, netdev);
	talk(msg, NULL, NULL, "add");
}

void link_delete(const char *name)
{
	struct search search = { name, -1 };
	struct nl_msg *msg;

	talk(new_message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP), match_device, &search, "look for");
	if (search.index < 0)
		die("there is no RDMA device %s", name);

	msg = new_message(RDMA_NLDEV_CMD_DELLINK, 0);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, search.index);
	talk(msg, NULL, NULL, "delete");
}
