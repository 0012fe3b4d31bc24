// SPDX-License-Identifier: GPL-2.0-only
/*
 * The threads that serve connections. Making and ending one would be a good part
 * of a connect test's cycle, so those are kept for the next connection.
 */

#include "job/server.h"

#define MAX_SPARES 64

static atomic64_t leaving_bytes;

/* The memory, of any server, that is about to be free: guests whose tests are over, and spares. */
u64 kcmping_guests_leaving_bytes(void)
{
	return atomic64_read(&leaving_bytes);
}

static void guest_main(struct kcmping_thread *thread)
{
	struct kcmping_guest *guest = container_of(thread, struct kcmping_guest, thread);
	struct kcmping_server *server = guest->session->server;
	struct kcmping_worker *worker = &guest->worker;

	kcmping_worker_run_server(worker);
	atomic64_add(guest->memory, &leaving_bytes);
	WRITE_ONCE(guest->leaving, true);
	kcmping_worker_hang_up(worker, worker->conn, worker->first);

	llist_add(&guest->ended, &server->ended);
	kcmping_waiter_wake(server->run->thread.waiter);
}

static struct kcmping_guest *take_spare(struct kcmping_server *server)
{
	struct kcmping_guest *guest = list_first_entry(&server->spares, struct kcmping_guest, node);

	list_del(&guest->node);
	server->nr_spares--;
	guest->worker = (struct kcmping_worker) {};
	guest->leaving = false;
	return guest;
}

/* Its thread is then to be started, or the guest discarded. */
struct kcmping_guest *kcmping_guest_get(struct kcmping_server *server,
					const struct kcmping_test *test)
{
	bool cycle = kcmping_test_counts_connections(test);
	struct kcmping_guest *guest;
	int ret;

	if (cycle && server->nr_spares) {
		atomic64_sub(KCMPING_THREAD_BYTES, &leaving_bytes);
		return take_spare(server);
	}

	guest = kzalloc(sizeof(*guest), GFP_KERNEL);
	if (!guest)
		return ERR_PTR(-ENOMEM);

	ret = kcmping_thread_create(&guest->thread, guest_main, "s%u", test->index);
	if (ret) {
		kfree(guest);
		return ERR_PTR(ret);
	}
	guest->thread.reusable = cycle;
	return guest;
}

/* For a guest that has no connection, and is on no list. */
void kcmping_guest_discard(struct kcmping_guest *guest)
{
	kcmping_thread_interrupt(&guest->thread);
	kcmping_charge_release(&guest->charge);
	kfree(guest);
}

/* For one that has added itself to server->ended. */
void kcmping_guest_put(struct kcmping_server *server, struct kcmping_guest *guest)
{
	u64 memory = guest->memory;

	kcmping_thread_await(&guest->thread);
	if (guest->thread.reusable && server->nr_spares < MAX_SPARES) {
		list_add(&guest->node, &server->spares);
		server->nr_spares++;
		memory -= KCMPING_THREAD_BYTES;
	} else {
		kcmping_guest_discard(guest);
	}
	atomic64_sub(memory, &leaving_bytes);
}

void kcmping_guests_discard_spares(struct kcmping_server *server)
{
	while (server->nr_spares) {
		kcmping_guest_discard(take_spare(server));
		atomic64_sub(KCMPING_THREAD_BYTES, &leaving_bytes);
	}
}
