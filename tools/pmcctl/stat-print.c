// SPDX-License-Identifier: GPL-2.0-only
/* The results, for people and in perf's separated fields. */
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "stat.h"

struct metric {
	double value;
	const char *unit;
	int decimals;
};

/* @event as a multiple of @base. The names are generic events. */
static const struct {
	const char *event, *base;
	double scale;
	const char *unit;
	int decimals;
} ratios[] = {
	{ "instructions", "cycles", 1, "insn per cycle", 2 },
	{ "branch-misses", "branches", 100, "of all branches", 2 },
	{ "cache-misses", "cache-references", 100, "of all cache refs", 2 },
	{ "cycles", "task-clock", 1, "GHz", 3 },
};

static bool is_event(const struct counter *counter, const char *name)
{
	const struct pmc_event_config *own = &counter->config;
	struct pmc_event_config other;

	if (!counter->supported || pmc_encode(name, NULL, &other) ||
	    own->subclass != other.subclass ||
	    (own->class_id == PMC_CLASS_IAF ? PMC_CLASS_IAP : own->class_id) != other.class_id)
		return false;
	return (own->config[0].select & ~(PMC_SELECT_USR | PMC_SELECT_OS)) == other.config[0].select;
}

static uint32_t rings_of(const struct counter *counter)
{
	uint32_t rings;

	must(pmc_rings(counter->id, &rings));
	return rings;
}

/* A ratio of counts from different rings would mislead. */
static const struct counter *find_base(const struct counters *counters, const struct counter *of,
				       const char *name)
{
	for (const struct counter *c = counters->items; c < counters->items + counters->n; c++)
		if (c->value && is_event(c, name) && (!rings_of(c) || rings_of(c) == rings_of(of)))
			return c;
	return NULL;
}

static struct metric rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second >= 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		per_second /= 1000;
	return (struct metric){ per_second, units[unit], 3 };
}

static struct metric metric_of(const struct counters *counters, const struct counter *counter,
			       double elapsed)
{
	const struct counter *base;
	double value = (double)counter->value;

	if (!counter->running)
		return (struct metric){};
	if (is_event(counter, "task-clock"))
		return (struct metric){ value / 1e9 / elapsed, "CPUs utilized", 3 };
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		base = is_event(counter, ratios[i].event) ?
			       find_base(counters, counter, ratios[i].base) : NULL;
		if (base)
			return (struct metric){ ratios[i].scale * value / (double)base->value,
						ratios[i].unit, ratios[i].decimals };
	}
	base = find_base(counters, counter, "task-clock");
	return base ? rate(value * 1e9 / (double)base->value) : (struct metric){};
}

/* Returns the unit. */
static const char *format_value(char *text, size_t size, const struct counter *counter)
{
	bool is_time = is_event(counter, "task-clock");

	if (!counter->supported)
		snprintf(text, size, "<not supported>");
	else if (!counter->running)
		snprintf(text, size, "<not counted>");
	else if (is_time)
		snprintf(text, size, "%.2f", (double)counter->value / 1e6);
	else
		snprintf(text, size, "%" PRIu64, counter->value);
	return is_time ? "msec" : "";
}

/* Returns the width. */
static int put_name(FILE *out, const struct counter *counter)
{
	size_t length = strlen(counter->name);
	const char *suffix = "";

	if (counter->user_only)
		suffix = length && counter->name[length - 1] == '/' ? "u" : ":u";
	put_text(counter->name, out);
	fputs(suffix, out);
	return (int)(length + strlen(suffix));
}

void print_encodings(FILE *out, const struct counters *counters)
{
	for (const struct counter *c = counters->items; c < counters->items + counters->n; c++) {
		const struct pmc_config *config = &c->config.config[0];
		char row[PMC_NAME_MAX];

		put_name(out, c);
		if (!c->supported) {
			fputs(": not supported\n", out);
			continue;
		}
		if (c->config.core_types)
			config += __builtin_ctz(c->config.core_types);
		must(pmc_row_name(c->id, sched_getcpu(), row, sizeof(row)));
		fprintf(out, ": class %s, select %#llx", pmc_name_of_class(c->config.class_id),
			config->select | (rings_of(c) & PMC_CAP_USER ? PMC_SELECT_USR : 0) |
				(rings_of(c) & PMC_CAP_SYSTEM ? PMC_SELECT_OS : 0));
		if (config->extra)
			fprintf(out, ", extra %#llx", config->extra);
		fprintf(out, ", row %s\n", *row ? row : "none");
	}
	fflush(out);
}

void print_fields(FILE *out, const struct counters *counters, const char *separator, double elapsed)
{
	for (const struct counter *c = counters->items; c < counters->items + counters->n; c++) {
		struct metric metric = metric_of(counters, c, elapsed);
		char value[32];
		const char *unit = format_value(value, sizeof(value), c);

		fprintf(out, "%s%s%s%s", value, separator, unit, separator);
		put_name(out, c);
		fprintf(out, "%s%" PRIu64 "%s100.00%s", separator, c->running, separator, separator);
		if (metric.unit)
			fprintf(out, "%.*f", metric.decimals, metric.value);
		fprintf(out, "%s%s\n", separator, metric.unit ?: "");
	}
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void print_table(FILE *out, const struct counters *counters, const struct command *command,
		 double elapsed)
{
	fputs("\n Performance counter stats for '", out);
	for (char **arg = command->argv; *arg; arg++) {
		put_text(*arg, out);
		fputs(arg[1] ? " " : "':\n\n", out);
	}

	for (const struct counter *c = counters->items; c < counters->items + counters->n; c++) {
		struct metric metric = metric_of(counters, c, elapsed);
		char value[32];
		const char *unit = format_value(value, sizeof(value), c);
		int width;

		fprintf(out, "%18s %-4s ", value, unit);
		width = put_name(out, c);
		if (metric.unit)
			fprintf(out, "%*s # %8.*f%s %s", width < 25 ? 25 - width : 0, "",
				metric.decimals, metric.value,
				strncmp(metric.unit, "of ", 3) ? "" : "%", metric.unit);
		fputc('\n', out);
	}
	fprintf(out, "\n%18.9f seconds time elapsed\n\n%18.9f seconds user\n%18.9f seconds sys\n\n",
		elapsed, seconds(command->usage.ru_utime), seconds(command->usage.ru_stime));
}
