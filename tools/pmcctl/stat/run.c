// SPDX-License-Identifier: GPL-2.0-only
/* One run: starts the command, and serves timers and orders until it ends. */
#include <signal.h>
#include <sys/personality.h>

#include "job.h"
#include "ratios.h"
#include "regions.h"

/* Far too short for the driver's PMC_TASK_COUNTS_MAX tasks to come and go. */
#define REAP_PERIOD (500 * NSEC_PER_MSEC)

/* What is due at the same time happens in this order. */
enum timer { TIMER_DELAY, TIMER_INTERVAL, TIMER_REAP, TIMER_TIMEOUT, TIMERS };

/**
 * struct run - times are in nanoseconds
 * @job: what it is part of
 * @results: where its counts go
 * @counters: its PMCs
 * @command: its pid is zero if there is none
 * @due: for each timer, or NO_DEADLINE
 * @origin: the zero of the intervals' times
 * @counting: whether the counters are on
 * @since: when they were turned on, or @counted was brought up to date
 * @counted: how long they have been on, since the last collection
 * @intervals: printed so far
 * @cut_short: by --timeout or --interval-count
 */
struct run {
	struct job *job;
	struct results *results;
	struct counters counters;
	struct command command;
	uint64_t due[TIMERS];
	uint64_t origin;
	bool counting;
	uint64_t since;
	uint64_t counted;
	int intervals;
	bool cut_short;
};

static uint32_t task_flags(const struct options *options)
{
	uint32_t flags = options->no_inherit ? 0 : PMC_F_INHERIT;

	/* As in perf, -i leaves out a command's threads too. */
	if (options->targets.are_threads || (options->no_inherit && counts_command(options)))
		flags |= PMC_F_THREAD;
	if (counts_command(options) && !options->delay)
		flags |= PMC_F_START_ON_EXEC;
	if (rows_are_tasks(options->rows))
		flags |= options->rows == ROWS_THREAD ? PMC_F_PER_THREAD : PMC_F_PER_PROCESS;
	return flags;
}

static void fork_command(struct run *run, char **argv)
{
	const struct job *job = run->job;
	int before = job->options->no_aslr ? personality(0xffffffff) : 0;

	if (job->options->no_aslr && personality(before | ADDR_NO_RANDOMIZE) < 0)
		die("--no-aslr: cannot turn address randomisation off: %m");
	command_fork(&run->command, argv);
	if (job->options->no_aslr)
		personality(before);
	if (job->pinned && sched_setaffinity(run->command.pid, job->pinned_size, job->pinned))
		die("--pin: cannot keep the command on those CPUs: %m");
}

static void open_counters(struct run *run, int pass)
{
	struct job *job = run->job;
	const struct options *options = job->options;

	run->counters = (struct counters){
		.events = &job->events,
		.overflow = options->overflow,
		.cpus = &job->cpus,
		.targets = options->targets,
		.flags = options->system_wide ? 0 : task_flags(options),
	};
	if (counts_command(options))
		run->counters.targets = (struct targets){ .ids = &run->command.pid, .n = 1 };
	counters_open(&run->counters, pass);
	ratios_find(&job->events);
	printer_open(&job->printer);
	if (options->verbose)
		counters_describe(&run->counters, job->printer.out);
	printer_flush(&job->printer);
}

static void update_time(struct run *run)
{
	uint64_t now = now_ns();

	if (run->counting)
		run->counted += now - run->since;
	run->since = now;
}

static void set_counting(struct run *run, bool on)
{
	if (on == run->counting)
		return;
	/* The elapsed time takes in all of every counter's. */
	update_time(run);
	run->counting = true;
	counters_switch(&run->counters, on);
	update_time(run);
	run->counting = on;
}

static void collect(struct run *run)
{
	struct job *job = run->job;

	update_time(run);
	counters_collect(&run->counters, run->results);
	series_add(&run->results->elapsed, (double)run->counted / NSEC_PER_SEC);
	if (!rows_are_tasks(job->options->rows)) {
		struct row *first = results_row(run->results,
						job->cpus.n ? job->cpus.items->label : "");

		for_each_event(event, &job->events)
			if (event->source == SOURCE_WALL_CLOCK &&
			    !cell_of(run->results, first, event)->sources)
				cell_add(cell_of(run->results, first, event),
					 (struct count){ run->counted, run->counted,
							 run->counted });
	}
	run->counted = 0;
}

static void end_interval(struct run *run)
{
	collect(run);
	print_interval(&run->job->printer, run->results,
		       (double)(run->since - run->origin) / NSEC_PER_SEC);
	results_restart(run->results);
	run->cut_short |= ++run->intervals == run->job->options->interval_count;
}

static uint64_t after(uint64_t start, int milliseconds)
{
	return milliseconds > 0 ? start + milliseconds * NSEC_PER_MSEC : NO_DEADLINE;
}

static void set_timers(struct run *run)
{
	const struct options *options = run->job->options;
	uint64_t now = now_ns();

	run->due[TIMER_DELAY] = after(now, options->delay);
	run->origin = options->delay > 0 ? run->due[TIMER_DELAY] : now;
	run->due[TIMER_INTERVAL] = after(run->origin, options->interval);
	run->due[TIMER_TIMEOUT] = after(run->origin, options->timeout);
	run->due[TIMER_REAP] = rows_are_tasks(options->rows) ? now + REAP_PERIOD : NO_DEADLINE;
}

static enum timer next_timer(const struct run *run)
{
	enum timer next = 0;

	for (enum timer timer = 0; timer < TIMERS; timer++)
		if (run->due[timer] < run->due[next])
			next = timer;
	return next;
}

static void serve_timer(struct run *run, enum timer timer)
{
	uint64_t period = run->job->options->interval * NSEC_PER_MSEC;

	run->due[timer] = NO_DEADLINE;
	switch (timer) {
	case TIMER_DELAY:
		set_counting(run, true);
		break;
	case TIMER_INTERVAL:
		end_interval(run);
		/* On the grid, so that a late interval does not shift the rest. */
		run->due[timer] = run->origin + ((run->since - run->origin) / period + 1) * period;
		break;
	case TIMER_REAP:
		counters_reap(&run->counters, run->results);
		run->due[timer] = now_ns() + REAP_PERIOD;
		break;
	default:
		run->cut_short = true;
	}
}

static void serve_order(struct run *run)
{
	enum order order = control_read(&run->job->control);

	if (order == ORDER_ENABLE || order == ORDER_DISABLE)
		set_counting(run, order == ORDER_ENABLE);
	if (order != ORDER_INCOMPLETE)
		control_acknowledge(&run->job->control);
}

static void serve(struct run *run, struct watch *watch)
{
	while (!run->cut_short) {
		enum timer timer = next_timer(run);
		enum wake wake = watch_wait(watch, run->job->control.fd, run->due[timer]);

		if (wake == WAKE_ENDED)
			break;
		if (wake == WAKE_READABLE)
			serve_order(run);
		else
			serve_timer(run, timer);
	}
	watch_close(watch);
}

static void start(struct run *run)
{
	if (run->counters.flags & PMC_F_START_ON_EXEC) {
		update_time(run);
		run->counting = true;
	} else if (!run->job->options->delay) {
		set_counting(run, true);
	}
	set_timers(run);
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int follow_command(struct run *run)
{
	struct watch watch;
	int status;

	start(run);
	command_release(&run->command);
	if (run->job->control.fd >= 0 || run->due[next_timer(run)] != NO_DEADLINE) {
		watch_command(&watch, &run->command);
		serve(run, &watch);
	}
	if (run->cut_short) {
		set_counting(run, false);
		kill(run->command.pid, SIGTERM);
	}
	status = command_wait(&run->command);
	series_add(&run->results->user, seconds(run->command.usage.ru_utime));
	series_add(&run->results->system, seconds(run->command.usage.ru_stime));
	/* That was our doing, and no failure. */
	return run->cut_short && status == EXIT_SIGNALED + SIGTERM ? 0 : status;
}

static int follow_targets(struct run *run)
{
	struct watch watch;

	watch_targets(&watch, &run->job->options->targets);
	start(run);
	serve(run, &watch);
	return 0;
}

int run_once(struct job *job, char **command, int pass, struct results *results)
{
	const struct options *options = job->options;
	struct run run = { .job = job, .results = results };
	struct pmc_regions *regions = options->rows == ROWS_REGION ? regions_offer() : NULL;
	int status;

	if (command)
		fork_command(&run, command);
	open_counters(&run, pass);
	if (regions)
		regions_configure(regions, &run.counters);
	status = command ? follow_command(&run) : follow_targets(&run);
	set_counting(&run, false);

	if (!options->interval)
		collect(&run);
	else if (run.since > run.origin &&
		 (!options->interval_count || run.intervals < options->interval_count))
		end_interval(&run);
	if (regions)
		regions_collect(regions, &run.counters, results);
	counters_close(&run.counters);
	return status;
}
