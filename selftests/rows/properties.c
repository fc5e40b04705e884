// SPDX-License-Identifier: GPL-2.0-only
/* driver/rows.c against brute force, on random problems. SEED=N picks other problems. */
#include <kselftest.h>

#include "../../driver/rows.h"

#define ROUNDS	    30000
#define SEATS_MAX   40
#define SMALL_SEATS 8 /* as many as brute force can take */
#define SMALL_ROWS  (0x3f | 0x3 << PMC_GENERAL_MAX)
#define REGISTERS   3
#define MASKS	    5

struct problem {
	unsigned int n;
	u32 usable;
	struct pmc_need needs[SEATS_MAX];
	struct pmc_seat seats[SEATS_MAX];
};

static u32 any_bits(void)
{
	return mrand48();
}

static bool one_in(unsigned int n)
{
	return any_bits() % n == 0;
}

static u32 most_bits(void)
{
	u32 bits = any_bits();

	return bits | any_bits();
}

/* As in the driver, the event says whether it is paired, and a mask which registers take it. */
static struct pmc_need random_need(const u8 *registers_of, u32 rows)
{
	struct pmc_need need = { .select = any_bits() % 12, .alone = one_in(6) };

	need.paired = need.select == 0;
	need.rows = rows & (one_in(2) ? ~0U : one_in(2) ? most_bits() : any_bits());
	if (need.select >= 8) {
		need.extra = any_bits() % MASKS;
		need.extras = registers_of[need.extra];
	}
	return need;
}

static void make_problem(struct problem *p, unsigned int most_seats, u32 rows)
{
	u8 registers_of[MASKS];

	for (int i = 0; i < MASKS; i++)
		registers_of[i] = 1 + any_bits() % (BIT(REGISTERS) - 1);
	p->n = 1 + any_bits() % most_seats;
	p->usable = rows & (one_in(2) ? ~0U : most_bits());
	for (unsigned int i = 0; i < p->n; i++) {
		p->needs[i] = i && one_in(5) ? p->needs[any_bits() % i] :
					       random_need(registers_of, rows);
		p->seats[i] = (struct pmc_seat){
			.need = &p->needs[i],
			.row = one_in(2) ? PMC_NO_ROW : any_bits() % PMC_ROWS_MAX,
		};
	}
}

static u32 rows_taken(const struct pmc_seat *seat)
{
	return (seat->need->paired ? 3U : 1U) << seat->row;
}

static bool may_share(const struct pmc_seat *a, const struct pmc_seat *b)
{
	return a->row == b->row && a->need->select == b->need->select &&
	       a->need->extra == b->need->extra && a->need->rows == b->need->rows &&
	       !a->need->alone && !b->need->alone;
}

/* These two say whether seat @i is in order beside those before it. */
static bool row_is_valid(const struct pmc_seat *seats, unsigned int i, u32 usable)
{
	const struct pmc_seat *seat = &seats[i];

	if (seat->row >= PMC_ROWS_MAX || !(seat->need->rows & BIT(seat->row)) ||
	    rows_taken(seat) & ~usable)
		return false;
	if (seat->need->paired && (seat->row % 2 || seat->row >= PMC_GENERAL_MAX))
		return false;
	while (i--)
		if (rows_taken(&seats[i]) & rows_taken(seat) && !may_share(&seats[i], seat))
			return false;
	return true;
}

static bool extra_is_valid(const struct pmc_seat *seats, unsigned int i)
{
	const struct pmc_seat *seat = &seats[i];

	if (!seat->need->extras)
		return true;
	if (!(seat->need->extras & BIT(seat->extra)))
		return false;
	while (i--)
		if (seats[i].need->extras && seats[i].extra == seat->extra &&
		    seats[i].need->extra != seat->need->extra)
			return false;
	return true;
}

static bool rows_exist(struct problem *p, unsigned int i)
{
	if (i == p->n)
		return true;
	for (p->seats[i].row = 0; p->seats[i].row < PMC_ROWS_MAX; p->seats[i].row++)
		if (row_is_valid(p->seats, i, p->usable) && rows_exist(p, i + 1))
			return true;
	return false;
}

static bool extras_exist(struct problem *p, unsigned int i)
{
	int choices;

	if (i == p->n)
		return true;
	choices = p->seats[i].need->extras ? REGISTERS : 1;
	for (p->seats[i].extra = 0; p->seats[i].extra < choices; p->seats[i].extra++)
		if (extra_is_valid(p->seats, i) && extras_exist(p, i + 1))
			return true;
	return false;
}

static enum pmc_fit brute_force(struct problem p)
{
	if (!rows_exist(&p, 0))
		return PMC_SHORT_OF_ROWS;
	return extras_exist(&p, 0) ? PMC_FITS : PMC_SHORT_OF_EXTRAS;
}

static enum pmc_fit place(struct problem *p)
{
	return pmc_rows_place(p->seats, p->n, p->usable);
}

static bool agrees_with_brute_force(struct problem *p)
{
	return brute_force(*p) == place(p);
}

static bool is_valid(struct problem *p)
{
	if (place(p) != PMC_FITS)
		return true;
	for (unsigned int i = 0; i < p->n; i++)
		if (!row_is_valid(p->seats, i, p->usable) || !extra_is_valid(p->seats, i))
			return false;
	return true;
}

static bool the_clash_cannot_be_placed(struct problem *p)
{
	struct problem clash = { .usable = p->usable };
	enum pmc_fit fit = place(p);

	for (unsigned int i = 0; i < p->n; i++)
		if (p->seats[i].clashes)
			clash.seats[clash.n++] = p->seats[i];
	return fit == PMC_FITS || brute_force(clash) == fit;
}

static bool same_places(const struct problem *a, const struct problem *b)
{
	for (unsigned int i = 0; i < a->n; i++)
		if (a->seats[i].row != b->seats[i].row)
			return false;
	return true;
}

static bool a_failure_moves_nothing(struct problem *p)
{
	struct problem before = *p;

	return place(p) == PMC_FITS || same_places(&before, p);
}

static bool ignores_the_order(struct problem *p)
{
	struct problem shuffled = *p;

	for (unsigned int i = 1; i < p->n; i++) {
		unsigned int other = any_bits() % (i + 1);

		shuffled.seats[i] = shuffled.seats[other];
		shuffled.seats[other] = p->seats[i];
	}
	return place(p) == place(&shuffled);
}

/* A placement that still holds is kept, whatever leaves it. Only a pair may move without need. */
static bool keeps_wishes(struct problem *p)
{
	struct problem rest = { .usable = p->usable }, before;
	bool pairs = false;

	if (place(p) != PMC_FITS)
		return true;
	for (unsigned int i = p->n; i--;) {
		if (one_in(3))
			continue;
		rest.seats[rest.n++] = p->seats[i];
		pairs |= p->needs[i].paired;
	}
	before = rest;
	return place(&rest) == PMC_FITS && (pairs || same_places(&before, &rest));
}

/* A property that never met each outcome has not been tested. */
static void check(const char *name, bool (*property)(struct problem *), unsigned int most_seats,
		  u32 rows)
{
	int outcomes[PMC_SHORT_OF_EXTRAS + 1] = { 0 };
	struct problem p;

	for (int round = 0; round < ROUNDS; round++) {
		make_problem(&p, most_seats, rows);
		if (!property(&p)) {
			ksft_test_result_fail("%s: round %d\n", name, round);
			return;
		}
		outcomes[place(&p)]++;
	}
	ksft_test_result(outcomes[PMC_FITS] && outcomes[PMC_SHORT_OF_ROWS] &&
				 outcomes[PMC_SHORT_OF_EXTRAS],
			 "%s\n", name);
}

#define CHECK_SMALL(property) check(#property, property, SMALL_SEATS, SMALL_ROWS)
#define CHECK_LARGE(property) \
	check(#property " at full size", property, SEATS_MAX, PMC_GENERAL_ROWS | PMC_FIXED_ROWS)

int main(void)
{
	srand48(strtol(getenv("SEED") ?: "1", NULL, 0));
	ksft_print_header();
	ksft_set_plan(8);
	CHECK_SMALL(agrees_with_brute_force);
	CHECK_SMALL(is_valid);
	CHECK_SMALL(the_clash_cannot_be_placed);
	CHECK_SMALL(a_failure_moves_nothing);
	CHECK_SMALL(ignores_the_order);
	CHECK_SMALL(keeps_wishes);
	CHECK_LARGE(is_valid);
	CHECK_LARGE(ignores_the_order);
	ksft_finished();
}
