// SPDX-License-Identifier: GPL-2.0-only
/* The parameter "cards": which personality each adapter takes when it is next plugged in. */

#include <linux/moduleparam.h>

#include "softib.h"

static const struct softib_card *const known[] = {
	&softib_bnxt_re, &softib_erdma, &softib_hfi1, &softib_hns, &softib_irdma,
	&softib_mana, &softib_mana_ud, &softib_mlx4, &softib_mlx5, &softib_plain,
};

static const struct softib_card *chosen[SOFTIB_ADAPTERS] = { &softib_plain, &softib_plain };

static const struct softib_card *find(const char *name, size_t length)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(known); i++)
		if (length && str_has_prefix(name, known[i]->name) == length)
			return known[i];
	return NULL;
}

/* NAME for both, or NAME,NAME. */
static int set_cards(const char *text, const struct kernel_param *param)
{
	size_t length = strcspn(text, ",\n");
	const char *rest = text[length] == ',' ? text + length + 1 : text;
	size_t rest_length = strcspn(rest, "\n");
	const struct softib_card *first = find(text, length), *second = find(rest, rest_length);

	if (!first || !second)
		return -EINVAL;

	WRITE_ONCE(chosen[0], first);
	WRITE_ONCE(chosen[1], second);
	return 0;
}

static int get_cards(char *text, const struct kernel_param *param)
{
	return scnprintf(text, PAGE_SIZE, "%s,%s\n", chosen[0]->name, chosen[1]->name);
}

static const struct kernel_param_ops cards_ops = { .set = set_cards, .get = get_cards };
module_param_cb(cards, &cards_ops, NULL, 0644);
MODULE_PARM_DESC(cards, "The card that both adapters, or each, behave as: NAME[,NAME]");

const struct softib_card *softib_card_chosen(unsigned int index)
{
	return READ_ONCE(chosen[index]);
}
