/* SPDX-License-Identifier: GPL-2.0-only */
/* Sampling and the rings, without libpmc. */
#ifndef SUPPORT_RING_H
#define SUPPORT_RING_H

#include <linux/perf_event.h>

#include "device.h"

/* Prime, so that it keeps step with no loop, and long enough for an emulator not to throttle. */
#define PERIOD 100003

struct pmc_event_config every(uint64_t period, struct pmc_event_config event);
struct pmc_event_config in_rings(uint64_t rings, struct pmc_event_config event);

/* Turns a request into one of mode TS. */
struct raw_group sampling(uint32_t fields, struct raw_group group);

/* Gives @fd a log. Returns zero or an error number. */
int try_configure_log(int fd, uint32_t ring_size);
int try_log_op(int fd, enum pmc_ops op);

struct raw_ring {
	struct pmc_ring_header *header;
	const char *data;
	uint32_t size;
};

/* Gives @fd a log, moves the caller to CPU 0 and maps its ring. */
struct raw_ring ring_open(int fd, uint32_t size);

/* Consumes records up to the first of that type; NULL if there is none. */
const struct perf_event_header *ring_next(struct raw_ring *ring, uint32_t type);

#endif
