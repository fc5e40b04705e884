// SPDX-License-Identifier: GPL-2.0-only
/* Sampling through libpmc, which has a writer thread of its own. */
#include <linux/perf_event.h>

#include "group.h"
#include "sampler.h"

static pmc_id_t id;

void sampler_start(int log, uint64_t period, enum sample_kind kind)
{
	const uint32_t stack_fields = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	const char *name = "instructions,usr";
	struct pmc_event_config event;

	must_pmc(pmc_configure_logfile(log));
	must_pmc(pmc_encode(name, NULL, &event));
	event.count = period;
	must_pmc(pmc_allocate_sampling(&event, &name, 1, PMC_MODE_TS,
				       kind == WITH_CHAIN ? PMC_F_CALLCHAIN : 0, PMC_CPU_ANY,
				       kind == WITH_STACK ? stack_fields : 0,
				       kind == WITH_STACK ? STACK_BYTES : 0, &id));
	must_pmc(pmc_start(id));
}

void sampler_end(void)
{
	must_pmc(pmc_stop(id));
	must_pmc(pmc_release(id));
	must_pmc(pmc_close_logfile());
}
