// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl stat: counts events in a command, in running tasks or on CPUs. */
#include <string.h>

#include "baseline.h"
#include "job.h"

static bool wants_metric_list(const struct options *options)
{
	return options->ready_metrics.n == 1 && !strcmp(options->ready_metrics.items[0], "list");
}

/* Returns whether all runs were whole. One that was not counts only if there is no other. */
static bool measure_repeatedly(struct job *job, struct results *mean)
{
	const struct options *options = job->options;
	bool whole = true;

	if (options->repeat <= 1)
		return job_measure(job, options->command, mean);
	*mean = (struct results){ .events = &job->events };
	for (int i = 1; i <= options->repeat && whole; i++) {
		struct results run;

		print_progress(i, options->repeat);
		whole = job_measure(job, options->command, &run);
		if (run.runs && (whole || !mean->runs))
			results_merge(mean, &run);
		results_free(&run);
	}
	print_progress(0, options->repeat);
	return whole;
}

static bool measure_and_print(struct job *job, struct results *results)
{
	bool whole = measure_repeatedly(job, results);

	if (results->runs && !job->options->interval)
		print_results(&job->printer, results);
	return whole;
}

/* Returns the exit status. */
static int conclude(struct job *job, const struct baseline *baseline, const struct results *results,
		    bool whole)
{
	const struct options *options = job->options;
	int status = job->status;

	/* A signal is one way to end a run. It fails a series of them, and must not pass a gate. */
	if (!status && !whole && (results->runs < options->repeat || options->save || baseline))
		status = EXIT_SIGNALED + caught_signal();
	if (!status)
		status = baseline_conclude(baseline, job, results);
	if (status && options->save)
		complain("nothing was saved to '%s'", options->save);
	return status;
}

static int run_stat(int argc, char **argv)
{
	struct baseline *baseline;
	struct options options;
	struct results results;
	struct job job;
	bool whole;

	parse_stat_options(&options, argc, argv);
	if (wants_metric_list(&options)) {
		metrics_list(stdout);
		return 0;
	}
	check_stat_options(&options);
	baseline = baseline_load(&options);
	job_prepare(&job, &options);
	baseline_check(baseline, &job);

	while ((whole = measure_and_print(&job, &results)) && options.repeat == REPEAT_FOREVER)
		results_free(&results);
	job_print_notes(&job);
	return conclude(&job, baseline, &results, whole);
}

SUBCOMMAND("stat", run_stat, "Count events in a command, in running tasks or on CPUs");
