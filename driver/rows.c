// SPDX-License-Identifier: GPL-2.0-only
/*
 * Placing events on rows, by bipartite matching. It touches no state and no
 * hardware, so the selftests also compile it in user space.
 */
#include <linux/bitops.h>

#include "rows.h"

/* One more than can ever fit, so that the matching itself finds any excess. */
#define CLAIMS_MAX (PMC_ROWS_MAX + 1)
#define NO_CLAIM   0xff
#define EVEN_ROWS  (0x55555555 & PMC_GENERAL_ROWS)

/* A claim stands for all the seats that share one row. */
struct claims {
	unsigned int n;
	const struct pmc_need *need[CLAIMS_MAX];
	u8 wish[CLAIMS_MAX];
};

/* Gives claims distinct slots: rows, or extra registers. */
struct matching {
	u32 allowed[CLAIMS_MAX];
	u8 slot[CLAIMS_MAX];
	u8 holder[PMC_ROWS_MAX];
	u32 taken;
	u32 visited; /* claims of the current search; after a failure, the clash */
};

static void take(struct matching *m, unsigned int claim, unsigned int slot)
{
	m->slot[claim] = slot;
	m->holder[slot] = claim;
	m->taken |= BIT(slot);
}

/* Finds @claim a slot, moving others if it must. Recurses once a claim at most. */
static bool augment(struct matching *m, unsigned int claim)
{
	u32 free = m->allowed[claim] & ~m->taken;

	m->visited |= BIT(claim);
	if (free) {
		/* A fixed row is of use to nobody else. */
		take(m, claim, __ffs(free & PMC_FIXED_ROWS ?: free));
		return true;
	}
	for (u32 slots = m->allowed[claim]; slots; slots &= slots - 1) {
		unsigned int slot = __ffs(slots), holder = m->holder[slot];

		if (!(m->visited & BIT(holder)) && augment(m, holder)) {
			take(m, claim, slot);
			return true;
		}
	}
	return false;
}

static bool match(struct matching *m, u32 claims, const u8 *wish)
{
	m->taken = 0;
	for (u32 left = wish ? claims : 0; left; left &= left - 1) {
		unsigned int claim = __ffs(left), slot = wish[claim];

		if (slot != PMC_NO_ROW && m->allowed[claim] & ~m->taken & BIT(slot)) {
			take(m, claim, slot);
			claims &= ~BIT(claim);
		}
	}
	for (; claims; claims &= claims - 1) {
		m->visited = 0;
		if (!augment(m, __ffs(claims)))
			return false;
	}
	return true;
}

static bool can_share(const struct pmc_need *a, const struct pmc_need *b)
{
	return a->select == b->select && a->extra == b->extra && a->rows == b->rows && !a->alone &&
	       !b->alone;
}

static void claim_row(struct claims *c, struct pmc_seat *seat)
{
	unsigned int i = 0;

	while (i < c->n && !can_share(seat->need, c->need[i]))
		i++;
	if (i == CLAIMS_MAX) {
		seat->claim = NO_CLAIM;
		return;
	}
	if (i == c->n) {
		c->need[i] = seat->need;
		c->wish[i] = seat->row;
		c->n++;
	}
	seat->claim = i;
}

/* A pair is no matching problem, so try each choice of even rows for the pairs. */
static bool match_rows(struct matching *m, const struct claims *c, u32 usable)
{
	u32 all = BIT(c->n) - 1, starts = 0, candidates = usable & (usable >> 1) & EVEN_ROWS;
	unsigned int npairs = 0;

	for (unsigned int i = 0; i < c->n; i++)
		npairs += c->need[i]->paired;
	do {
		if (hweight32(starts) == npairs) {
			u32 single = usable & ~(starts | starts << 1);

			for (unsigned int i = 0; i < c->n; i++)
				m->allowed[i] = c->need[i]->rows &
						(c->need[i]->paired ? starts : single);
			if (match(m, all, c->wish))
				return true;
		}
		starts = (starts - candidates) & candidates;
	} while (npairs && starts);

	if (npairs)
		m->visited = all;
	return false;
}

static bool same_extra(const struct pmc_need *a, const struct pmc_need *b)
{
	return a->extra == b->extra && a->extras == b->extras;
}

static bool match_extras(struct matching *m, const struct claims *c)
{
	u8 first[CLAIMS_MAX];
	u32 wanted = 0;

	for (unsigned int i = 0; i < c->n; i++) {
		first[i] = 0;
		while (!same_extra(c->need[first[i]], c->need[i]))
			first[i]++;
		m->allowed[i] = c->need[i]->extras;
		m->slot[i] = 0;
		if (first[i] == i && m->allowed[i])
			wanted |= BIT(i);
	}
	if (!match(m, wanted, NULL))
		return false;
	for (unsigned int i = 0; i < c->n; i++)
		m->slot[i] = m->slot[first[i]];
	return true;
}

static void mark_clash(struct pmc_seat *seats, unsigned int nseats, u32 claims)
{
	for (unsigned int i = 0; i < nseats; i++)
		seats[i].clashes = seats[i].claim != NO_CLAIM && claims & BIT(seats[i].claim);
}

/**
 * pmc_rows_place() - give each need a row, if any placement exists
 * @seats: the needs, and the result. A failure changes only their @clashes.
 * @nseats: how many
 * @usable: the rows to choose from
 *
 * Equal needs share a row. Whatever fits still fits with fewer needs, or with
 * more rows; the driver relies on that when it takes a group away.
 */
enum pmc_fit pmc_rows_place(struct pmc_seat *seats, unsigned int nseats, u32 usable)
{
	struct matching rows, extras;
	struct claims claims;

	claims.n = 0;
	for (unsigned int i = 0; i < nseats; i++)
		claim_row(&claims, &seats[i]);
	if (!match_rows(&rows, &claims, usable)) {
		mark_clash(seats, nseats, rows.visited);
		return PMC_SHORT_OF_ROWS;
	}
	if (!match_extras(&extras, &claims)) {
		mark_clash(seats, nseats, extras.visited);
		return PMC_SHORT_OF_EXTRAS;
	}
	for (unsigned int i = 0; i < nseats; i++) {
		seats[i].row = rows.slot[seats[i].claim];
		seats[i].extra = extras.slot[seats[i].claim];
	}
	return PMC_FITS;
}
