// SPDX-License-Identifier: GPL-2.0-only
/* Sampling through libpmc, which has a writer thread of its own. */
#include "group.h"
#include "sampler.h"

static pmc_id_t id;

void sampler_start(int log, uint64_t period, bool chains)
{
	must_pmc(pmc_configure_logfile(log));
	must_pmc(pmc_allocate("instructions,usr", PMC_MODE_TS, chains ? PMC_F_CALLCHAIN : 0,
			      PMC_CPU_ANY, &id, period));
	must_pmc(pmc_start(id));
}

void sampler_end(void)
{
	must_pmc(pmc_stop(id));
	must_pmc(pmc_release(id));
	must_pmc(pmc_close_logfile());
}
