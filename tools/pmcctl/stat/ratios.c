// SPDX-License-Identifier: GPL-2.0-only
#include "ratios.h"

/* @event as a multiple of @base. The names are generic events, and the units perf's. */
static const struct ratio {
	const char *event, *base;
	const char *unit;
	bool is_percentage;
	int decimals;
} ratios[] = {
	{ "instructions", "cycles", "insn per cycle", false, 2 },
	{ "cycles", "task-clock", "GHz", false, 3 },
	{ "branch-misses", "branches", "of all branches", true, 2 },
	{ "cache-misses", "cache-references", "of all cache refs", true, 2 },
	{ "L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", true, 2 },
	{ "L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", true, 2 },
	{ "LLC-load-misses", "LLC-loads", "of all LL-cache accesses", true, 2 },
	{ "dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", true, 2 },
	{ "iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", true, 2 },
	{ "stalled-cycles-frontend", "cycles", "frontend cycles idle", true, 2 },
	{ "stalled-cycles-backend", "cycles", "backend cycles idle", true, 2 },
};

/* A ratio of counts from different rings would mislead. */
static const struct event *find_base(const struct events *events, const struct event *of,
				     const char *name)
{
	struct pmc_event_config generic;

	if (pmc_encode(name, NULL, &generic))
		return NULL;
	for_each_event(base, events)
		if (event_is(base, &generic) && (!base->rings || base->rings == of->rings))
			return base;
	return NULL;
}

static void pair_up(struct events *events, const struct ratio *ratio)
{
	struct pmc_event_config generic;

	if (pmc_encode(ratio->event, NULL, &generic))
		return;
	for_each_event(event, events) {
		if (event->base || !event_is(event, &generic))
			continue;
		event->base = find_base(events, event, ratio->base);
		event->ratio = event->base ? ratio : NULL;
	}
}

void ratios_find(struct events *events)
{
	for_each_event(event, events)
		event->base = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(ratios) && events->n > 1; i++)
		pair_up(events, &ratios[i]);
}

static struct figure rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second >= 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		per_second /= 1000;
	return (struct figure){ .value = per_second, .unit = units[unit], .decimals = 3 };
}

static double value_of(const struct results *results, const struct row *row,
		       const struct event *event)
{
	return event ? cell_of(results, row, event)->value.mean : 0;
}

struct figure ratio_of(const struct results *results, const struct row *row,
		       const struct event *event)
{
	double value = value_of(results, row, event), base = value_of(results, row, event->base);
	const struct ratio *ratio = event->ratio;

	if (!cell_of(results, row, event)->value.n)
		return (struct figure){};
	if (event->is_time && results->elapsed.mean)
		return (struct figure){ .value = value / NSEC_PER_SEC / results->elapsed.mean,
					.unit = "CPUs utilized",
					.decimals = 3 };
	if (base)
		return (struct figure){ .value = (ratio->is_percentage ? 100 : 1) * value / base,
					.unit = ratio->unit,
					.decimals = ratio->decimals,
					.is_percentage = ratio->is_percentage };
	for_each_event(clock, results->events)
		if (clock->is_time && value_of(results, row, clock))
			return rate(value * NSEC_PER_SEC / value_of(results, row, clock));
	return (struct figure){};
}
