// SPDX-License-Identifier: GPL-2.0-only
/*
 * How long ib_cm repeats a message that is not answered, and closing an id in view of
 * that. ib_cm lets go of an id before it reports that the last repeat has timed out, so a
 * destroy at that moment frees the id under the callback, with either back end.
 */

#include <linux/delay.h>
#include <rdma/ib_mad.h>
#include <rdma/ibta_vol1_c12.h>

#include "cm/backend.h"
#include "cm/reaper.h"

#define REQ_ATTRIBUTE	0x0010

/* This exceeds the time for a destroy to cancel the message, and for a timeout to be reported. */
#define MARGIN_MS	1000
#define POLL_MS		5

/* The specification's 4.096 us * 2^@code, rounded as ib_cm does. */
static u64 to_ms(u8 code)
{
	return 1ULL << max(code - 8, 0);
}

/* Return how long an active id repeats its REQ or DREQ. The id must have its path. */
u64 kcmping_cm_own_retries_ms(const struct kcmping_cm_id *id)
{
	const struct kcmping_cm_params *params = id->owner.params;

	return (2 * to_ms(id->path.packet_life_time) + to_ms(params->cm_timeout)) *
	       (params->cm_retries + 1);
}

/*
 * Return how long a passive id repeats its REP or DREQ, which the client chooses in its
 * REQ. Neither CM passes on all the fields needed. But both give a pointer to the private
 * data inside the received REQ, where it is the last field, so the REQ is found from
 * that.
 */
u64 kcmping_cm_asked_retries_ms(const void *data, size_t len)
{
	const struct cm_req_msg *req = data + len - sizeof(*req);

	if (req->hdr.attr_id != cpu_to_be16(REQ_ATTRIBUTE))
		return 0;
	return to_ms(IBA_GET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req)) *
	       (IBA_GET(CM_REQ_MAX_CM_RETRIES, req) + 1);
}

/* A message has been sent, and is repeated until one of the events in @answers. */
void kcmping_cm_expect(struct kcmping_cm_id *id, u64 answers)
{
	id->sent_at = ktime_get();
	id->answers = id->retries_ms ? answers | BIT_ULL(KCMPING_EV_REJ_RECEIVED) : 0;
}

/*
 * Could its message time out just now, or rdma_cm's path query end? Timers are never early,
 * and up to an eighth late.
 */
bool kcmping_cm_may_time_out(struct kcmping_cm_id *id)
{
	u64 age_ms = ktime_ms_delta(ktime_get(), id->sent_at);
	bool pending;

	if (READ_ONCE(id->asking_sa))
		return true;

	spin_lock_irq(&id->lock);
	pending = id->answers && !(id->posted & id->answers);
	spin_unlock_irq(&id->lock);

	return pending && age_ms + MARGIN_MS > id->retries_ms &&
	       age_ms < id->retries_ms + id->retries_ms / 8 + MARGIN_MS;
}

/* Stop all callbacks and free the kernel's id. Its owner's settings may have gone. */
void kcmping_cm_close(struct kcmping_cm_id *id)
{
	struct kcmping_closing closing;

	kcmping_closing_begin(&closing);
	while (kcmping_cm_may_time_out(id))
		msleep(POLL_MS);
	id->ops->close(id);
	kcmping_closing_end(&closing);
}
