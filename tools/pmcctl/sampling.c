// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <linux/perf_event.h>

#include "sampling.h"

#define DEFAULT_EVENT	  "cycles"
#define DEFAULT_FREQUENCY 4000

/* Samples with stacks would fill the usual ring in a few milliseconds. */
#define STACK_RING_SIZE (8 << 20)
#define SMALL_RING_SIZE (512 << 10)

struct events {
	struct pmc_event_config configs[PMC_GROUP_MAX];
	const char *names[PMC_GROUP_MAX];
	int n;
};

static uint64_t asked_count(const struct sampling *sampling)
{
	return sampling->period ?: sampling->frequency ?: DEFAULT_FREQUENCY;
}

static void encode(struct sampling *sampling, struct events *events)
{
	if (!sampling->nspecs)
		must(pmc_split_specs(DEFAULT_EVENT, &sampling->specs, &sampling->nspecs));
	if (sampling->nspecs > PMC_GROUP_MAX)
		die("too many events; no CPU can sample %d at once", sampling->nspecs);
	for (events->n = 0; events->n < sampling->nspecs; events->n++) {
		struct pmc_event_config *config = &events->configs[events->n];

		must(pmc_encode(sampling->specs[events->n].spec, NULL, config));
		config->count = asked_count(sampling);
		events->names[events->n] = sampling->specs[events->n].name;
	}
}

static pmc_id_t add_group(struct sampling *sampling, const struct events *events, uint32_t flags,
			  int cpu)
{
	uint32_t fields = PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
	pmc_id_t ids[PMC_GROUP_MAX];

	if (!sampling->period)
		flags |= PMC_F_FREQUENCY;
	if (sampling->call_graph)
		flags |= PMC_F_CALLCHAIN;
	if (sampling->stack_size)
		fields |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	must(pmc_allocate_sampling(events->configs, events->names, events->n,
				   cpu == PMC_CPU_ANY ? PMC_MODE_TS : PMC_MODE_SS, flags, cpu,
				   fields, sampling->stack_size, ids));
	sampling->leaders =
		must_have(reallocarray(sampling->leaders, sampling->ngroups + 1, sizeof(*ids)));
	sampling->leaders[sampling->ngroups++] = ids[0];
	return ids[0];
}

static void add_cpus(struct sampling *sampling, const struct events *events)
{
	struct cpulist list = cpulist_parse(sampling->cpus);

	for (int i = 0; i < list.n; i++)
		add_group(sampling, events, 0, list.cpus[i]);
	free(list.cpus);
}

static void add_tasks(struct sampling *sampling, const struct events *events)
{
	const struct targets *targets = &sampling->targets;
	/* As in perf, the threads that -t names pass nothing on. */
	uint32_t flags = targets->are_threads ? PMC_F_THREAD :
			 sampling->no_inherit ? 0 :
						PMC_F_INHERIT;
	pmc_id_t leader = add_group(sampling, events,
				    targets->n ? flags : flags | PMC_F_START_ON_EXEC, PMC_CPU_ANY);

	if (!targets->n)
		must(pmc_attach(leader, sampling->command.pid));
	/* Two ids may be of one process. */
	for (int i = 0; i < targets->n; i++)
		if (pmc_attach(leader, targets->ids[i]) && errno != EEXIST)
			die("%s", pmc_error());
}

static void report_count_in_force(const struct sampling *sampling)
{
	uint64_t count;

	must(pmc_period(sampling->leaders[0], &count));
	if (count > asked_count(sampling))
		complain("the period is %" PRIu64 ", the least that the module's mincount allows",
			 count);
	else if (count < asked_count(sampling))
		complain("the frequency is %" PRIu64 " Hz, the highest there is", count);
}

void sampling_prepare(struct sampling *sampling)
{
	struct events events;

	raise_capabilities();
	must(pmc_init());
	encode(sampling, &events);
	if (sampling->argv && !sampling->command.pid)
		command_fork(&sampling->command, sampling->argv);
	if (sampling->system_wide)
		add_cpus(sampling, &events);
	else
		add_tasks(sampling, &events);
	report_count_in_force(sampling);
}

static void open_log(const struct sampling *sampling, int fd)
{
	uint32_t size = STACK_RING_SIZE;

	if (sampling->ring_size || !sampling->stack_size) {
		must(pmc_configure_log(fd, sampling->ring_size));
		return;
	}
	for (; pmc_configure_log(fd, size); size /= 2)
		if (errno != EDQUOT || size == SMALL_RING_SIZE)
			die("%s", pmc_error());
}

void sampling_start(struct sampling *sampling, int fd)
{
	open_log(sampling, fd);
	if (sampling->argv)
		watch_command(&sampling->watch, &sampling->command);
	else
		watch_targets(&sampling->watch, &sampling->targets);
	for (int i = 0; i < sampling->ngroups; i++)
		must(pmc_start(sampling->leaders[i]));
	if (sampling->argv)
		command_release(&sampling->command);
}

static uint32_t status_of(const struct sampling *sampling)
{
	struct pmc_reading *readings = must_have(calloc(sampling->ngroups, sizeof(*readings)));
	uint32_t status = 0;

	must(pmc_read_groups(sampling->leaders, sampling->ngroups, readings));
	for (int i = 0; i < sampling->ngroups; i++)
		status |= readings[i].status;
	free(readings);
	return status;
}

int sampling_finish(struct sampling *sampling)
{
	int exit_status = sampling->argv ? command_wait(&sampling->command) : EXIT_SUCCESS;
	uint32_t status;

	watch_close(&sampling->watch);
	must(pmc_close_logfile());
	status = status_of(sampling);
	if (status & PMC_STATUS_SPOILED)
		die("the samples are incomplete: the PMCs were evicted, another program "
		    "wrote the registers, or a task could not be followed");
	if (status & PMC_STATUS_PARTIAL)
		complain("the samples are partial: a program gained privilege, or ran on a type of "
			 "core that lacks an event");
	return exit_status;
}
