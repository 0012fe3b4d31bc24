// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping TCP's ordinary traffic from corrupting a siw listener.
 *
 * Until siw has accepted a new socket, the socket points to the listener's endpoint. A FIN or
 * RST in that time closes the listener, which is later freed twice, and closing the
 * listener leaves the pointer dangling. A socket that siw accepts, and that then closes
 * with no MPA request, leaks its endpoint.
 *
 * So a netfilter hook lets only a whole MPA request complete a handshake, holds back a
 * close until siw has accepted, and admits nobody while the listener is going. A health
 * check or a port scan finds the port open, and siw never sees it.
 *
 * siw also sends its MPA reply before it gives the socket to the QP, and overlooks a
 * message that arrives in between. The hook holds that back too.
 */

#include <linux/delay.h>
#include <linux/netfilter.h>
#include <linux/xarray.h>
#include <net/inet6_hashtables.h>
#include <net/tcp.h>

#include "base/compat_net.h"
#include "cm/siw_guard.h"
#include "verbs/device.h"
#include "verbs/hotplug.h"

/* A request that siw itself refuses is never delivered, so a pause this long ends the wait. */
#define DELIVERY_JIFFIES	HZ
#define POLL_MS			2

/* RFC 5044 */
#define MPA_KEY			"MPA ID Req Frame"
#define MPA_MAX_REQUEST		(sizeof(struct mpa_request) + 512)

struct mpa_request {
	char key[sizeof(MPA_KEY) - 1];
	__be16 flags;
	__be16 private_len;
};

struct kcmping_siw_guard {
	struct list_head node;
	struct rcu_head rcu;
	union kcmping_addr addr;
	u16 port;
	bool wildcard;			/* rdma_cm moves it on and off devices */

	spinlock_t lock;		/* covers all below */
	bool open;
	u32 undelivered;		/* requests that were admitted */
	unsigned long active_at;	/* the latest admission or delivery */
};

/* This lock covers the four variables below. The hook reads guards and siw_devices under RCU. */
static DEFINE_MUTEX(guards_lock);
static LIST_HEAD(guards);
static DEFINE_XARRAY(siw_devices);	/* from a device's index to its interface's */
static bool hooked;
static int hook_status;

/* This marks a device while rdma_cm may be creating or destroying a wildcard's socket on it. */
#define CHANGING XA_MARK_0

#ifdef CONFIG_NETFILTER

struct segment {
	struct sk_buff *skb;
	u8 family;
	int offset;			/* of the TCP header */
	struct tcphdr tcp;
};

static bool parse(struct segment *seg)
{
	unsigned short fragment = 0;

	if (seg->family == NFPROTO_IPV4) {
		if (ip_hdr(seg->skb)->protocol != IPPROTO_TCP)
			return false;
		seg->offset = ip_hdrlen(seg->skb);
	} else if (ipv6_find_hdr(seg->skb, &seg->offset, -1, &fragment, NULL) != IPPROTO_TCP) {
		return false;
	}
	return !fragment && !skb_copy_bits(seg->skb, seg->offset, &seg->tcp, sizeof(seg->tcp));
}

/* The caller must put the socket that is returned. */
static struct sock *find_connection(const struct segment *seg)
{
	const struct sk_buff *skb = seg->skb;
	u16 port = ntohs(seg->tcp.dest);

	if (IS_ENABLED(CONFIG_IPV6) && seg->family == NFPROTO_IPV6)
		return __inet6_lookup_established(&init_net, &ipv6_hdr(skb)->saddr,
						  seg->tcp.source, &ipv6_hdr(skb)->daddr, port,
						  inet6_iif(skb), inet6_sdif(skb));
	return __inet_lookup_established(&init_net, ip_hdr(skb)->saddr, seg->tcp.source,
					 ip_hdr(skb)->daddr, port, inet_iif(skb),
					 inet_sdif(seg->skb));
}

/* No reference is taken: the socket is valid for the hook's RCU read section. */
static struct sock *find_listener(const struct segment *seg)
{
	const struct sk_buff *skb = seg->skb;
	u16 port = ntohs(seg->tcp.dest);

	if (IS_ENABLED(CONFIG_IPV6) && seg->family == NFPROTO_IPV6)
		return inet6_lookup_listener(&init_net, NULL, 0, &ipv6_hdr(skb)->saddr,
					     seg->tcp.source, &ipv6_hdr(skb)->daddr, port,
					     inet6_iif(skb), inet6_sdif(skb));
	return __inet_lookup_listener(&init_net, NULL, 0, ip_hdr(skb)->saddr,
				      seg->tcp.source, ip_hdr(skb)->daddr, port, inet_iif(skb),
				      inet_sdif(seg->skb));
}

/*
 * Is @listener siw's socket for @guard? Another service may have the same port on another
 * address or interface. siw's socket has an sk_user_data that its children inherit and,
 * for a wildcard, is bound to siw's interface.
 */
static bool is_guarded(const struct kcmping_siw_guard *guard, const struct sock *listener)
{
	union kcmping_addr addr = { .sa.sa_family = listener->sk_family };

	if (guard->port != listener->sk_num || !READ_ONCE(listener->sk_user_data) ||
	    sk_user_data_is_nocopy(listener))
		return false;

	if (listener->sk_family == AF_INET)
		addr.v4.sin_addr.s_addr = listener->sk_rcv_saddr;
	else if (IS_ENABLED(CONFIG_IPV6))
		addr.v6.sin6_addr = *inet6_rcv_saddr(listener);

	if (kcmping_addr_is_any(&guard->addr))
		return kcmping_addr_is_any(&addr) && listener->sk_bound_dev_if;
	return kcmping_addr_same_ip(&addr, &guard->addr);
}

static bool has_guard(u16 port)
{
	const struct kcmping_siw_guard *guard;

	list_for_each_entry_rcu(guard, &guards, node)
		if (guard->port == port)
			return true;
	return false;
}

static struct kcmping_siw_guard *guard_of(const struct sock *listener)
{
	struct kcmping_siw_guard *guard;

	list_for_each_entry_rcu(guard, &guards, node)
		if (listener && is_guarded(guard, listener))
			return guard;
	return NULL;
}

static bool closes(const struct segment *seg)
{
	return seg->tcp.fin || seg->tcp.rst;
}

static int payload_len(const struct segment *seg)
{
	return (int)seg->skb->len - seg->offset - 4 * seg->tcp.doff;
}

static bool is_mpa_request(const struct segment *seg)
{
	struct mpa_request mpa;

	return !closes(seg) &&
	       !skb_copy_bits(seg->skb, seg->offset + 4 * seg->tcp.doff, &mpa, sizeof(mpa)) &&
	       !memcmp(mpa.key, MPA_KEY, sizeof(mpa.key)) &&
	       payload_len(seg) == sizeof(mpa) + ntohs(mpa.private_len);
}

static bool is_changing(const struct sock *listener)
{
	unsigned long index;
	void *ifindex;

	xa_for_each_marked(&siw_devices, index, ifindex, CHANGING)
		if (!listener->sk_bound_dev_if || listener->sk_bound_dev_if == xa_to_value(ifindex))
			return true;
	return false;
}

/* TCP repeats a request that is dropped, and then finds the listener working or gone. */
static unsigned int admit(struct kcmping_siw_guard *guard, const struct sock *listener)
{
	bool open;

	spin_lock_bh(&guard->lock);
	open = guard->open && !(guard->wildcard && is_changing(listener));
	if (open) {
		if (time_after(jiffies, guard->active_at + DELIVERY_JIFFIES))
			guard->undelivered = 0;
		guard->undelivered++;
		guard->active_at = jiffies;
	}
	spin_unlock_bh(&guard->lock);
	return open ? NF_ACCEPT : NF_DROP;
}

/*
 * Filter the segment that would complete a TCP handshake. Only a whole MPA request may do
 * so. A bare ACK is dropped, which is harmless because the request carries the same ACK.
 * Other data or a close aborts the handshake, so TCP answers its retransmission with a
 * reset.
 */
static unsigned int screen_handshake(struct kcmping_siw_guard *guard, const struct segment *seg,
				     struct sock *request)
{
	u32 position = ntohl(seg->tcp.seq) - tcp_rsk(inet_reqsk(request))->rcv_nxt;

	if (!position && is_mpa_request(seg))
		return admit(guard, inet_reqsk(request)->rsk_listener);
	if (position <= MPA_MAX_REQUEST + 1 && (closes(seg) || payload_len(seg) > 0))
		tcp_abort(request, ECONNRESET);
	return NF_DROP;
}

static bool takes_cookies(const struct sock *listener)
{
#ifdef CONFIG_SYN_COOKIES
	return !tcp_synq_no_recent_overflow(listener);
#else
	return false;
#endif
}

static bool may_be_first_message(const struct segment *seg, const struct sock *sk)
{
	return sk->sk_state == TCP_ESTABLISHED && payload_len(seg) > 0 &&
	       READ_ONCE(tcp_sk(sk)->bytes_received) <= MPA_MAX_REQUEST && !is_mpa_request(seg);
}

/*
 * A new socket inherits its listener's sk_user_data until siw accepts it, and until then
 * a close is unsafe. It inherits sk_data_ready until a QP takes it over, and until then
 * data is missed.
 */
static bool comes_too_soon(const struct segment *seg, const struct sock *sk,
			   const struct sock *listener)
{
	if (closes(seg))
		return READ_ONCE(sk->sk_user_data) == READ_ONCE(listener->sk_user_data);
	return READ_ONCE(sk->sk_data_ready) == READ_ONCE(listener->sk_data_ready);
}

/* @sk is the segment's own socket, if TCP has one. */
static unsigned int screen(const struct segment *seg, struct sock *sk)
{
	struct kcmping_siw_guard *guard;
	struct sock *listener;

	if (sk && sk->sk_state == TCP_TIME_WAIT)
		return NF_ACCEPT;
	if (sk && sk_fullsock(sk) && !closes(seg) && !may_be_first_message(seg, sk))
		return NF_ACCEPT;

	listener = find_listener(seg);
	guard = guard_of(listener);
	if (!guard)
		return NF_ACCEPT;

	if (sk && sk_fullsock(sk))
		return comes_too_soon(seg, sk, listener) ? NF_DROP : NF_ACCEPT;
	if (sk)
		return screen_handshake(guard, seg, sk);

	/* With no record of a handshake, only a SYN cookie can make a socket. */
	if (!takes_cookies(listener))
		return NF_ACCEPT;
	return is_mpa_request(seg) ? admit(guard, listener) : NF_DROP;
}

static unsigned int guard_hook(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct segment seg = { .skb = skb, .family = state->pf };
	unsigned int verdict;
	struct sock *sk;

	if (!parse(&seg) || !has_guard(ntohs(seg.tcp.dest)) || (seg.tcp.syn && !closes(&seg)))
		return NF_ACCEPT;

	sk = find_connection(&seg);
	verdict = screen(&seg, sk);
	if (sk)
		sock_gen_put(sk);
	return verdict;
}

/* The hook runs last, so that it sees a segment just as TCP will. */
#define HOOK(family) { .hook = guard_hook, .pf = family, .hooknum = NF_INET_LOCAL_IN, \
		       .priority = INT_MAX }

static const struct nf_hook_ops hooks[] = { HOOK(NFPROTO_IPV4), HOOK(NFPROTO_IPV6) };

#define add_hook()	nf_register_net_hooks(&init_net, hooks, ARRAY_SIZE(hooks))
#define remove_hook()	nf_unregister_net_hooks(&init_net, hooks, ARRAY_SIZE(hooks))

#else

#define add_hook()	(-EOPNOTSUPP)
#define remove_hook()	do {} while (0)

#endif

/* The hook is there for just as long as a listener is on siw. */
static void update_hook(void)
{
	bool wanted = !xa_empty(&siw_devices) && !list_empty(&guards);

	lockdep_assert_held(&guards_lock);

	hook_status = 0;
	if (wanted && !hooked)
		hook_status = add_hook();
	else if (!wanted && hooked)
		remove_hook();
	hooked = wanted && !hook_status;
}

/* Call this for a wildcard or siw listener, after it is bound and before it listens. */
struct kcmping_siw_guard *kcmping_siw_guard_create(const union kcmping_addr *addr, u16 port,
						   bool wildcard)
{
	struct kcmping_siw_guard *guard = kzalloc(sizeof(*guard), GFP_KERNEL);

	if (!guard)
		return NULL;

	guard->addr = *addr;
	guard->port = port;
	guard->wildcard = wildcard;
	spin_lock_init(&guard->lock);

	mutex_lock(&guards_lock);
	list_add_tail_rcu(&guard->node, &guards);
	update_hook();
	mutex_unlock(&guards_lock);
	return guard;
}

/* 0, or why siw cannot be guarded, and so must not be listened on. */
int kcmping_siw_guard_status(void)
{
	int status;

	mutex_lock(&guards_lock);
	status = hook_status;
	mutex_unlock(&guards_lock);
	return status;
}

/* Call this after rdma_listen(), since siw's socket takes connections before siw is ready. */
void kcmping_siw_guard_open(struct kcmping_siw_guard *guard)
{
	spin_lock_bh(&guard->lock);
	guard->open = true;
	spin_unlock_bh(&guard->lock);
}

/* A request has come all the way through siw and iw_cm. */
void kcmping_siw_guard_delivered(struct kcmping_siw_guard *guard)
{
	spin_lock_bh(&guard->lock);
	guard->undelivered -= !!guard->undelivered;
	guard->active_at = jiffies;
	spin_unlock_bh(&guard->lock);
}

static bool expects_delivery(struct kcmping_siw_guard *guard)
{
	bool expects;

	spin_lock_bh(&guard->lock);
	expects = guard->undelivered && time_before(jiffies, guard->active_at + DELIVERY_JIFFIES);
	spin_unlock_bh(&guard->lock);
	return expects;
}

/*
 * iw_cm silently drops a request that is in flight when its listener is destroyed, so
 * wait for those that were admitted. The deadline applies if requests keep coming through
 * another device.
 */
static void await_deliveries(struct kcmping_siw_guard *guard)
{
	unsigned long deadline = jiffies + 10 * DELIVERY_JIFFIES;

	while (expects_delivery(guard) && time_before(jiffies, deadline))
		msleep(POLL_MS);
}

/* Call this before the listener's ids are destroyed. */
void kcmping_siw_guard_close(struct kcmping_siw_guard *guard)
{
	spin_lock_bh(&guard->lock);
	guard->open = false;
	spin_unlock_bh(&guard->lock);
	await_deliveries(guard);
}

/* Call this after the listener's ids have been destroyed. */
void kcmping_siw_guard_destroy(struct kcmping_siw_guard *guard)
{
	mutex_lock(&guards_lock);
	list_del_rcu(&guard->node);
	update_hook();
	mutex_unlock(&guards_lock);
	kfree_rcu(guard, rcu);
}

static int follow_siw(struct notifier_block *notifier, unsigned long event, void *data)
{
	struct ib_device *ibdev = data;
	struct kcmping_siw_guard *guard;

	if (!kcmping_is_siw(ibdev))
		return NOTIFY_DONE;

	mutex_lock(&guards_lock);
	switch (event) {
	case KCMPING_HOTPLUG_COMING:
		xa_store(&siw_devices, ibdev->index, xa_mk_value(kcmping_port_ifindex(ibdev, 1)),
			 GFP_KERNEL | __GFP_NOFAIL);
		xa_set_mark(&siw_devices, ibdev->index, CHANGING);
		break;
	case KCMPING_HOTPLUG_READY:
		xa_clear_mark(&siw_devices, ibdev->index, CHANGING);
		break;
	case KCMPING_HOTPLUG_LEAVING:
		xa_set_mark(&siw_devices, ibdev->index, CHANGING);
		list_for_each_entry(guard, &guards, node)
			await_deliveries(guard);
		break;
	case KCMPING_HOTPLUG_GONE:
		xa_erase(&siw_devices, ibdev->index);
		break;
	}
	update_hook();
	mutex_unlock(&guards_lock);
	return NOTIFY_OK;
}

/* This runs before the listeners' notifiers, which call kcmping_siw_guard_status(). */
static struct notifier_block siw_notifier = { .notifier_call = follow_siw, .priority = 1 };

/* Call this before kcmping_hotplug_init(), so that it is told of the devices that exist. */
void kcmping_siw_guards_init(void)
{
	kcmping_hotplug_register(&siw_notifier);
}

void kcmping_siw_guards_exit(void)
{
	kcmping_hotplug_unregister(&siw_notifier);
	/* Removing the hook does not wait for a packet that is in it. */
	synchronize_net();
}
