// SPDX-License-Identifier: GPL-2.0-only
/* What happens to all the rounds at once: lost packets, removed devices, a reloaded module. */

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "soak.h"

/* Of one kind of disruption. The two counts differ while one is going on. */
struct periods {
	atomic_uint begun;
	atomic_uint ended;
};

static struct periods losses, removals[NR_DEVICES];

/* Read-held by each round, since its jobs pin the module. */
static pthread_rwlock_t module_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

/* The module stays until disruptions_leave(). */
struct epoch disruptions_enter(void)
{
	struct epoch epoch;

	pthread_rwlock_rdlock(&module_lock);
	epoch.losses = losses.ended;
	for (enum device i = 0; i < NR_DEVICES; i++)
		epoch.removals[i] = removals[i].ended;
	return epoch;
}

void disruptions_leave(void)
{
	pthread_rwlock_unlock(&module_lock);
}

/* The causes that have been at work on the one kind of device or the other. */
unsigned int disruptions_since(const struct epoch *epoch, bool iwarp)
{
	unsigned int causes = losses.begun != epoch->losses ? PACKETS_LOST : 0;

	for (enum device i = 0; i < NR_DEVICES; i++)
		if ((i == SIW0) == iwarp && removals[i].begun != epoch->removals[i])
			causes |= DEVICE_REMOVED;
	return causes;
}

static void lose_packets(struct dice *dice)
{
	losses.begun++;
	net_lose(LOSE_FEW + roll(dice, LOSE_ALL));
	nap(0.1 + roll(dice, 500) / 1e3);
	net_lose(LOSE_NONE);
	losses.ended++;
	tally_action(LOSS, 0);
}

static void remove_device(enum device device)
{
	removals[device].begun++;
	tally_action(REMOVAL, net_remove(device));
	net_restore(device);
	removals[device].ended++;
}

/* Only when there is no job. "rdma resource" names the module that owns each object. */
void check_nothing_is_left(void)
{
	await_nothing_live();
	shell("left=$(printf 'res show %%s\\n' qp cq mr pd cm_id | rdma -b -) && "
	      "case $left in *'[kcmping]'*) echo \"$left\" >&2; false; esac");
}

static void reload(const char *module)
{
	int fd = open(module, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		die_errno("cannot open %s", module);

	pthread_rwlock_wrlock(&module_lock);
	check_nothing_is_left();
	watch(PATIENCE, "reloading the module");
	if (syscall(SYS_delete_module, "kcmping", O_NONBLOCK))
		die_errno("cannot unload the module");
	if (syscall(SYS_finit_module, fd, "", 0))
		die_errno("cannot load %s", module);
	tally_action(RELOAD, unwatch());
	pthread_rwlock_unlock(&module_lock);
	close(fd);
}

/* The kinds take turns, so that even a short soak has some of each. */
void disrupt(unsigned int number, struct dice *dice, const char *module)
{
	if (number % 2 == 0)
		remove_device(number / 2 % NR_DEVICES);
	else if (number % 8 == 3)
		reload(module);
	else
		lose_packets(dice);
}
