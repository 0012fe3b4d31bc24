/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIB_DICE_H
#define LIB_DICE_H

#include <stdlib.h>

#include "os.h"

/* A random number generator. A seed fixes the choices, though not how threads interleave. */
struct dice {
	unsigned short state[3];
};

/* From 0 to @sides - 1. */
static inline unsigned int roll(struct dice *dice, unsigned int sides)
{
	return erand48(dice->state) * sides;
}

static inline struct dice dice_for(unsigned int seed, unsigned int stream)
{
	struct dice dice = { { stream, seed, seed >> 16 } };

	/* The first roll hardly depends on the stream. */
	roll(&dice, 1);
	return dice;
}

static inline bool one_in(struct dice *dice, unsigned int sides)
{
	return !roll(dice, sides);
}

/* From 1 to 2^@bits - 1, with every order of magnitude as likely as the next. */
static inline unsigned int roll_log(struct dice *dice, unsigned int bits)
{
	unsigned int base = 1U << roll(dice, bits);

	return base + roll(dice, base);
}

#define pick(dice, array) ((array)[roll(dice, ARRAY_SIZE(array))])

#endif
