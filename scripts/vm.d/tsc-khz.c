// SPDX-License-Identifier: GPL-2.0-only
/* Print the rate of this machine's time stamp counter, in kHz. */

#include <stdio.h>
#include <time.h>
#include <x86intrin.h>

struct sample {
	double ms;
	unsigned long long ticks;
};

/* Of many tries, the one that was least disturbed. */
static struct sample take_sample(void)
{
	unsigned long long best = -1;
	struct sample sample = {};

	for (int i = 0; i < 100; i++) {
		unsigned long long before = __rdtsc(), spent;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		spent = __rdtsc() - before;
		if (spent < best) {
			best = spent;
			sample = (struct sample) { now.tv_sec * 1e3 + now.tv_nsec / 1e6, before };
		}
	}
	return sample;
}

int main(void)
{
	struct timespec pause = { .tv_nsec = 50 * 1000 * 1000 };
	struct sample start = take_sample(), end;

	nanosleep(&pause, NULL);
	end = take_sample();
	printf("%.0f\n", (end.ticks - start.ticks) / (end.ms - start.ms));
	return 0;
}
