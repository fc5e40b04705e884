// SPDX-License-Identifier: MIT
/* Keeping track of the events and the targets that a log has to describe. */
#include <stdlib.h>
#include <string.h>

#include "device.h"

#define REQUIRED_FIELDS \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define DEFAULT_FIELDS (PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

static struct libpmc_logging *const logging = &libpmc.logging;

uint32_t libpmc_log_fields(uint32_t fields, uint32_t flags)
{
	fields = (fields ?: DEFAULT_FIELDS) | REQUIRED_FIELDS;
	if (flags & PMC_F_FREQUENCY)
		fields |= PERF_SAMPLE_PERIOD;
	return flags & PMC_F_CALLCHAIN ? fields | PERF_SAMPLE_CALLCHAIN : fields;
}

/* As far as it is known before the driver has answered. */
static struct perf_event_attr attr_of(const struct pmc_op_pmcallocate *op,
				      const struct pmc_event_config *event)
{
	const struct pmc_config *config = event->config;

	if (event->core_types)
		config += __builtin_ctz(event->core_types);
	return (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.size = sizeof(struct perf_event_attr),
		.config = config->select,
		.config1 = config->extra,
		.sample_type = op->sample_fields ?: libpmc_log_fields(0, 0),
		.read_format = PERF_FORMAT_ID,
		.freq = !!(op->flags & PMC_F_FREQUENCY),
		.exclude_callchain_user = !!op->stack_size,
		.sample_stack_user = op->stack_size,
	};
}

static bool is_same(const struct log_event *known, const struct perf_event_attr *attr,
		    const struct pmc_event_config *event, const char *name)
{
	return !((known->attr.config ^ attr->config) & ~SELECT_RINGS) &&
	       known->attr.config1 == attr->config1 && known->attr.freq == attr->freq &&
	       known->attr.sample_type == attr->sample_type &&
	       known->attr.sample_stack_user == attr->sample_stack_user &&
	       known->asked_count == event->count && !strcmp(known->name, name);
}

pmc_id_t libpmc_log_choose_id(const struct pmc_op_pmcallocate *op,
			      const struct pmc_event_config *event, const char *name, pmc_id_t id)
{
	struct perf_event_attr attr = attr_of(op, event);

	for (unsigned int i = 0; i < logging->nevents; i++)
		if (is_same(&logging->events[i], &attr, event, name))
			return logging->events[i].id;
	return id;
}

static struct log_event *find_event(uint64_t id)
{
	for (unsigned int i = 0; i < logging->nevents; i++)
		if (logging->events[i].id == id)
			return &logging->events[i];
	return NULL;
}

static int add_event(const struct pmc_op_pmcallocate *op, const struct pmc_event_config *config,
		     const char *name)
{
	struct log_event *event = find_event(config->log_id);

	if (event) {
		event->users++;
		return 0;
	}
	if (logging->nevents == LOG_EVENTS_MAX)
		return libpmc_fail(EMFILE, "cannot log '%s': a log has at most %d different events",
				   name, LOG_EVENTS_MAX);
	event = &logging->events[logging->nevents];
	*event = (struct log_event){ attr_of(op, config), config->log_id, config->count, 1,
				     strdup(name) };
	if (!event->name)
		return libpmc_op_failed(-ENOMEM, "log an event", NULL);
	event->attr.config &= ~SELECT_RINGS;
	event->attr.exclude_user = config->out_rings == PMC_CAP_SYSTEM;
	event->attr.exclude_kernel = config->out_rings == PMC_CAP_USER;
	event->attr.sample_period = op->sample_fields ? config->out_count : 0;
	logging->nevents++;
	return 0;
}

static void describe_kernel(struct log_output *output)
{
	for (unsigned int i = 0; i < logging->nevents && !output->has_kernel; i++) {
		const struct perf_event_attr *attr = &logging->events[i].attr;

		output->has_kernel = attr->sample_period && !attr->exclude_kernel;
		if (output->has_kernel)
			libpmc_describe_kernel(output->backlog);
	}
}

static size_t count_targets(pmc_id_t leader)
{
	size_t n = 0;

	for (size_t i = 0; i < logging->ntargets; i++)
		n += logging->targets[i].leader == leader;
	return n;
}

/*
 * No sample can fall in the mappings of such a task, and they do harm: perf keeps them
 * past the exec, and unwinds a library by the lowest address at which it has seen it.
 */
static bool only_waits_for_exec(const struct log_target *target)
{
	return (target->flags & (PMC_F_START_ON_EXEC | PMC_F_DESCENDANTS)) == PMC_F_START_ON_EXEC &&
	       count_targets(target->leader) == 1 && libpmc_is_before_exec(target->pid);
}

static void describe_target(struct log_output *output, const struct log_target *target)
{
	if (output->has_all_tasks)
		return;
	output->has_all_tasks = target->pid < 0;
	if (output->has_all_tasks)
		libpmc_describe_all_tasks(output->backlog);
	else if (!only_waits_for_exec(target))
		libpmc_describe_task(output->backlog, target->pid,
				     target->flags & PMC_F_DESCENDANTS);
}

/* For a log that has just been opened. */
void libpmc_log_describe_all(void)
{
	describe_kernel(logging->output);
	for (size_t i = 0; i < logging->ntargets; i++)
		describe_target(logging->output, &logging->targets[i]);
}

void libpmc_log_add_target(pmc_id_t leader, pid_t pid, uint32_t flags)
{
	struct log_target target = { leader, pid, flags }, *targets;

	/* Without memory, only a later log goes without this task's names. */
	targets = reallocarray(logging->targets, logging->ntargets + 1, sizeof(*targets));
	if (targets) {
		targets[logging->ntargets++] = target;
		logging->targets = targets;
	}
	if (!logging->output)
		return;
	describe_target(logging->output, &target);
	/* The first may have been left out, but now another's exec can start the group. */
	if (targets && flags & PMC_F_START_ON_EXEC && count_targets(leader) == 2) {
		while (targets->leader != leader)
			targets++;
		describe_target(logging->output, targets);
	}
}

int libpmc_log_add_group(const struct pmc_op_pmcallocate *op, const struct pmc_event_config *events,
			 const char *const *names, pmc_id_t leader)
{
	for (unsigned int i = 0; i < op->nevents; i++) {
		if (!add_event(op, &events[i], names[i]))
			continue;
		while (i--)
			libpmc_log_remove(events[i].log_id, leader);
		return -1;
	}
	if (logging->output)
		describe_kernel(logging->output);
	if (op->mode == PMC_MODE_SS)
		libpmc_log_add_target(leader, -1, 0);
	return 0;
}

void libpmc_log_forget_unused(void)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < logging->nevents; i++) {
		if (logging->events[i].users)
			logging->events[kept++] = logging->events[i];
		else
			free(logging->events[i].name);
	}
	logging->nevents = kept;
}

/* The PMC @id, whose records bear @log_id, is going. */
void libpmc_log_remove(pmc_id_t log_id, pmc_id_t id)
{
	size_t kept = 0;

	find_event(log_id)->users--;
	for (size_t i = 0; i < logging->ntargets; i++)
		if (logging->targets[i].leader != id)
			logging->targets[kept++] = logging->targets[i];
	logging->ntargets = kept;

	/* With no system-wide sampler left, the driver stops telling of new tasks. */
	if (logging->output) {
		bool has_all = false;

		for (size_t i = 0; i < kept; i++)
			has_all |= logging->targets[i].pid < 0;
		logging->output->has_all_tasks &= has_all;
	} else {
		libpmc_log_forget_unused();
	}
}
