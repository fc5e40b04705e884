// SPDX-License-Identifier: GPL-2.0-only
/* Random groups, most of which the driver should accept. */
#include <string.h>

#include <linux/perf_event.h>

#include "../support/rows.h"
#include "parts.h"

#define TASK_FLAGS (PMC_F_DESCENDANTS | PMC_F_THREAD | PMC_F_INHERIT | PMC_F_START_ON_EXEC)
#define SAMPLE_FIELDS                                                            \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |    \
	 PERF_SAMPLE_STACK_USER)

static struct pmc_event_config random_core_event(void)
{
	/* Common, fixed, constrained, paired and offcore events. */
	uint64_t code = PICK(0xc0, 0xc0, 0xc0, 0x3c, 0x76, 0xc4, 0x300, 0x148, 0xd1, 0x03, 0x1b7);
	struct pmc_event_config event = core_event(code);

	event.config[0].select |= PICK(0, 0, PMC_SELECT_USR, PMC_SELECT_USR, PMC_SELECT_OS);
	event.config[0].select |= some_of(PMC_SELECT_EDGE | PMC_SELECT_ANYTHREAD | 1 << 24, 16);
	if (code == 0x1b7)
		event.config[0].extra = 1 + below(3);
	if (one_in(8))
		event.config[0].rows = some_of(common_rows(), 2);
	if (one_in(16)) {
		event.core_types = 1 + below(3);
		event.config[1] = event.config[0];
	}
	return event;
}

static struct pmc_event_config random_event(bool samples)
{
	if (!one_in(samples ? 32 : 3))
		return random_core_event();
	return one_in(5) ? tsc_event() : soft_event(below(PMC_SOFT_PAGE_FAULTS + 1));
}

static struct pmc_event_config random_shared_event(void)
{
	if (is_amd())
		return shared_event(PMC_CLASS_K8, PICK(PMC_SUBCLASS_L3, PMC_SUBCLASS_DF),
				    1 + below(8));
	if (one_in(4))
		return shared_event(PMC_CLASS_UCF, PMC_SUBCLASS_CORE, 0);
	return shared_event(PMC_CLASS_UCP, PMC_SUBCLASS_CORE, 1 + below(8));
}

static void choose_sampling(struct pmc_op_pmcallocate *request)
{
	request->flags |= some_of(PMC_F_CALLCHAIN | PMC_F_FREQUENCY, 3);
	request->sample_fields = some_of(SAMPLE_FIELDS, 2);
	if (request->sample_fields & PERF_SAMPLE_STACK_USER)
		request->stack_size = PICK(8, 512, 8192, PMC_STACK_MAX);
}

static uint64_t random_count(uint32_t flags)
{
	if (one_in(32))
		return PICK(0, 1, 1ULL << 31, 1ULL << 47, UINT64_MAX);
	return flags & PMC_F_FREQUENCY ? 1 + below(500) : 100000 + below(1000000);
}

void random_group(struct pmc_op_pmcallocate *request, struct pmc_event_config *events)
{
	uint32_t mode = PICK(PMC_MODE_TC, PMC_MODE_TC, PMC_MODE_TC, PMC_MODE_TC, PMC_MODE_TS,
			     PMC_MODE_TS, PMC_MODE_SC, PMC_MODE_SS);
	bool samples = mode == PMC_MODE_TS || mode == PMC_MODE_SS;
	bool on_tasks = mode == PMC_MODE_TS || mode == PMC_MODE_TC;
	bool shared = mode == PMC_MODE_SC && one_in(3);

	request->mode = mode;
	request->flags = some_of(PMC_F_MULTIPLEX | (on_tasks ? TASK_FLAGS : 0), 4);
	request->cpu = on_tasks ? PMC_CPU_ANY : (int)below(board->ncpus);
	request->nevents = one_in(32) ? PMC_GROUP_MAX : PICK(1, 1, 1, 2, 2, 4);
	request->event_size = sizeof(*events);
	if (samples)
		choose_sampling(request);
	if (mode == PMC_MODE_TC && one_in(2))
		request->flags |= PICK(PMC_F_PER_THREAD, PMC_F_PER_PROCESS, PMC_F_LOG_PROCEXIT, 0) |
				  some_of(PMC_F_LOG_PROCCSW, 4);

	for (uint32_t i = 0; i < request->nevents; i++) {
		events[i] = shared ? random_shared_event() : random_event(samples);
		events[i].count = random_count(request->flags);
	}
}
