// SPDX-License-Identifier: GPL-2.0-only
/* When a silent peer is probed, and when it is given up on. */

#include "conn/conn.h"

/* A client may have nothing to say, as between pings. After this long its server probes it. */
#define QUIET_NS	(5ULL * NSEC_PER_SEC)

/* How long a client waits for its first answer before it sends more. */
#define KICK_NS		(100 * NSEC_PER_MSEC)

static void begin_silence(const struct kcmping_link *link, struct kcmping_silence *silence,
			  ktime_t now)
{
	bool server = kcmping_link_is_server(link), first = !link->qp.rq.total;
	u64 timeout = link->settings->timeout;

	silence->start = now;
	silence->deadline = server && first ? link->start_by : now + timeout;
	silence->probe_at = silence->deadline;
	if (server && !first) {
		silence->probe_at = now + min(QUIET_NS, timeout);
		silence->deadline = KCMPING_FOREVER;
	} else if (!server && first && link->ep->port->first_message_stalls) {
		silence->probe_at = min(now + KICK_NS, silence->deadline);
	}
}

/*
 * A server probes once, to learn whether its client is alive, and gives up if that goes
 * unanswered for its timeout. That counts from the probe, however late it is sent. A client
 * gives up after its timeout. Until then it may probe at ever longer intervals, to kick a
 * server that has overlooked its first message.
 */
enum kcmping_silence_step kcmping_silence_step(const struct kcmping_link *link,
					       struct kcmping_silence *silence, ktime_t now)
{
	if (!silence->start)
		begin_silence(link, silence, now);
	if (now >= silence->deadline)
		return KCMPING_SILENCE_GIVE_UP;
	if (now < silence->probe_at)
		return KCMPING_SILENCE_WAIT;

	if (kcmping_link_is_server(link)) {
		silence->deadline = now + link->settings->timeout;
		silence->probe_at = silence->deadline;
	} else {
		silence->probe_at = min(now + (now - silence->start), silence->deadline);
	}
	return KCMPING_SILENCE_PROBE;
}
