// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that run `stat` on a command. */
#include <math.h>

#include "group.h"
#include "tool.h"

#define SCRIPT(n) "i=0; while [ $i -lt " #n " ]; do /bin/true; i=$((i + 1)); done"
#define COLD	  ((struct plan){ .runs = 3, .pause_ms = UNHOOK_MS })

static const struct invocation stat_true = {
	.tool = WORDS(TOOL, "stat"),
	.command = WORDS("true"),
	.event = "instructions",
};

static void stat_without_watchdog(void)
{
	report(measure_tool(&stat_true, BACK_TO_BACK(5)), "stat");
	report(measure_tool(&stat_true, COLD), "stat-cold");
}

JOB("stat", stat_without_watchdog);

static void stat_with_options(void)
{
	struct invocation invocation = stat_true;

	invocation.tool = WORDS(TOOL, "stat", "-a");
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "stat-system");
	invocation.tool = WORDS(TOOL, "stat", "-r", "20");
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "stat-20-repeats");
	/* Long enough for every event to get its turn. */
	invocation.tool = WORDS(TOOL, "stat", "-ddd");
	invocation.command = WORDS("sh", "-c", SCRIPT(20));
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "stat-time-shared");

	invocation.tool = WORDS(TOOL, COMPARE);
	invocation.command = WORDS("true", "true");
	/* The first command's count is passed over like a label. */
	invocation.labelled = COMPARE_COLUMNS > 1;
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "compare");
}

JOB("options", stat_with_options);

static void stat_against_the_clock(void)
{
	double ms = 1000 * measure_tool(&stat_true, BACK_TO_BACK(100)).seconds;

	report((struct cost){ .best = NAN, .mean = ms, .wrmsrs = NAN }, "stat-100-runs-in-ms");
}

JOB("clock", stat_against_the_clock);

static void stat_with_watchdog(void)
{
	report(measure_tool(&stat_true, BACK_TO_BACK(5)), "stat-watchdog");
	report(measure_tool(&stat_true, COLD), "stat-watchdog-cold");
}

JOB("watchdog", stat_with_watchdog);

/* Each tool must look the name up in its tables. */
static void stat_named_event(void)
{
	const char *event = __builtin_cpu_is("amd") ? AMD_NAMED_EVENT :
						      "br_inst_retired.all_branches";
	struct invocation invocation = {
		.tool = WORDS(TOOL, "stat", "-e", event),
		.command = WORDS("true"),
		.event = event,
	};

	report(measure_tool(&invocation, BACK_TO_BACK(5)), "stat-named-event");
}

JOB("named", stat_named_event);

static void stat_script(void)
{
	struct invocation invocation = {
		.tool = WORDS(TOOL, "stat"),
		.command = WORDS("sh", "-c", "true"),
		.event = "instructions",
	};
	struct cost cost;

	/* Warms up with a shorter script. */
	measure_tool(&invocation, (struct plan){ .runs = 1, .settle_ms = UNHOOK_MS });
	invocation.command = WORDS("sh", "-c", SCRIPT(1000));
	invocation.no_warm_up = true;
	/* The shell alone runs fewer. */
	invocation.least = 1000 * 200000ULL;
	cost = measure_tool(&invocation, BACK_TO_BACK(1));
	/* One long run has no best: only its mean is free of the timer's ticks. */
	cost.best = NAN;
	report(cost, "stat-1000-commands");
}

JOB("script", stat_script);
