// SPDX-License-Identifier: GPL-2.0-only
/* Setting a measurement up, and what happens around each of its runs. */
#include <unistd.h>

#include "cpulist.h"
#include "job.h"

static void choose_pinned_cpus(struct job *job)
{
	struct cpulist list = cpulist_parse(job->options->pin_cpus);
	size_t size = CPU_ALLOC_SIZE(CPUS_MAX);
	cpu_set_t *allowed = must_have(calloc(1, size));

	job->pinned = must_have(calloc(1, size));
	job->pinned_size = size;
	if (sched_getaffinity(0, size, allowed))
		die("--pin: cannot tell which CPUs are allowed: %m");
	for (int i = 0; i < list.n; i++)
		if (job->options->pin_cpus ||
		    (CPU_ISSET_S(list.cpus[i], size, allowed) && !CPU_COUNT_S(size, job->pinned)))
			CPU_SET_S(list.cpus[i], size, job->pinned);
	free(allowed);
	free(list.cpus);
}

void job_prepare(struct job *job, const struct options *options)
{
	*job = (struct job){ .options = options };
	control_open(&job->control, options->control);
	raise_capabilities();
	printer_prepare(&job->printer, options, &job->events, &job->metrics);
	events_choose(&job->events, options);
	metrics_choose(&job->metrics, &job->events, options);
	if (options->system_wide)
		cpus_choose(&job->cpus, options);
	if (options->pin)
		choose_pinned_cpus(job);
}

static bool run_hook(struct job *job, const char *option, const char *text)
{
	int status = text ? command_run_shell(text) : 0;

	if (status && !caught_signal()) {
		complain("the %s command '%s' failed with status %d", option, text, status);
		job->status = job->status ?: EXIT_OURS;
	}
	return !status;
}

static int passes_of(const struct job *job)
{
	return job->options->overflow == OVERFLOW_RERUN && job->events.nsets ? job->events.nsets :
									       1;
}

bool job_measure(struct job *job, char **command, struct results *results)
{
	const struct options *options = job->options;

	*results = (struct results){ .events = &job->events };
	for (int pass = 0; pass < passes_of(job); pass++) {
		int status;

		if (!run_hook(job, "--pre", options->pre) || caught_signal())
			return false;
		if (options->sync)
			sync();
		status = run_once(job, command, pass, results);
		job->status = job->status ?: status;
		results->runs = 1;
		if (!run_hook(job, "--post", options->post) || caught_signal())
			return false;
	}
	return true;
}

static void note_missing_pmu(const struct events *events)
{
	struct pmc_op_getcpuinfo machine;
	bool missing = false;

	for_each_event(event, events)
		missing |= event->source == SOURCE_NONE;
	if (missing && !pmc_machine(&machine, sizeof(machine)) && machine.out_reason)
		complain("%s", pmc_explain(machine.out_reason));
}

static void note_partial(const struct job *job)
{
	bool partial = false, explained = false;

	for_each_event(event, &job->events) {
		partial |= event->partial;
		if (event->partial && event_is_lopsided(event)) {
			complain(
				"the count of '%s' is partial: it ran on a type of core that lacks the event; use --pin",
				event->name);
			explained = true;
		}
	}
	if (partial && !explained)
		complain(
			"the counts are partial: a program gained privilege, and was not followed");
}

void job_print_notes(const struct job *job)
{
	const struct options *options = job->options;
	/* A script that parses standard error hears only of what would mislead it. */
	bool parsed = (options->separator || options->json) && job->printer.out == stderr;

	if (!parsed)
		note_missing_pmu(&job->events);
	note_partial(job);
	if (options->separator &&
	    job->printer.guests >= (parsed ? GUESTS_PRESENT : GUESTS_POSSIBLE))
		complain("these counts include the work of KVM guests, which perf's leave out");
}
