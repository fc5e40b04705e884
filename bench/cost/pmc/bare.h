/* SPDX-License-Identifier: GPL-2.0-only */
/* One group of the caller's, with no library in the measured calls. */
#ifndef BARE_H
#define BARE_H

#include <fcntl.h>
#include <sys/ioctl.h>

#include "group.h"

static int device;
static struct pmc_op_simple leader = { .size = sizeof(leader) };
static struct pmc_op_read reading = { .size = sizeof(reading),
				      .flags = PMC_READ_PLAIN,
				      .nvalues = MAX_EVENTS };

static void bare_open(void)
{
	struct pmc_event_config configs[MAX_EVENTS];
	struct pmc_op_pmcallocate op = {
		.size = sizeof(op),
		.mode = PMC_MODE_TC,
		.cpu = PMC_CPU_ANY,
		.nevents = MAX_EVENTS,
		.event_size = sizeof(configs[0]),
		.events = (uintptr_t)configs,
	};

	for (int i = 0; i < MAX_EVENTS; i++)
		must_pmc(pmc_encode(event_names[i], NULL, &configs[i]));
	device = open(PMC_DEVICE, O_RDWR | O_CLOEXEC);
	must(device);
	must(ioctl(device, PMC_IOC(PMC_OP_PMCALLOCATE), &op));
	leader.id = configs[0].out_id;
	reading.id = leader.id;
}

#define bare_file    device
#define bare_start() must(ioctl(device, PMC_IOC(PMC_OP_PMCSTART), &leader))
#define bare_stop()  must(ioctl(device, PMC_IOC(PMC_OP_PMCSTOP), &leader))

static inline ALWAYS_INLINE void bare_read(uint64_t *values)
{
	reading.values = (uintptr_t)values;
	must(ioctl(device, PMC_IOC(PMC_OP_READ), &reading));
}

#endif
