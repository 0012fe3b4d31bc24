/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef INPUT_H
#define INPUT_H

#include "base/wire.h"

/* An input is one byte to choose the decoder, and then what that is given. */
enum decoder {
	REQUEST,
	REPLY,		/* after the request that it answers */
	REJECT,
	DAMAGE,
	REPORT,
	GOODBYE,
	COUNTERS,
	NR_DECODERS
};

#endif
