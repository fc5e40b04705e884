/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of a storm share. */
#ifndef STORM_PARTS_H
#define STORM_PARTS_H

#include <stdatomic.h>
#include <sys/types.h>

#include "../support/check.h"
#include "../support/child.h"
#include "../support/device.h"
#include "../support/machine.h"
#include "dice.h"
#include "storm.h"

#define NR_OPS (PMC_OP_READGROUPS + 1)

/**
 * struct board - memory that all the processes share
 * @storm: what is being run
 * @ncpus: possible CPUs
 * @nrows: rows of GETPMCINFO
 * @loop: the path of that workload, which a process whose leader has ended cannot find
 * @tasks: recent tasks, of which many are dead
 * @ops: ioctls so far
 * @execs_held: no thread may begin an exec
 * @successes: those that succeeded, by op
 * @exact: the witness's exact counts
 * @spoiled: those that an eviction or a lack of memory spoiled
 * @records: log records that were checked
 * @pages: counts by RDPMC that were
 */
struct board {
	struct storm storm;
	uint32_t ncpus;
	uint32_t nrows;
	const char *loop;
	atomic_int tasks[16];
	atomic_ulong ops;
	atomic_bool execs_held;
	atomic_ulong successes[NR_OPS];
	atomic_ulong exact;
	atomic_ulong spoiled;
	atomic_ulong records;
	atomic_ulong pages;
};

extern struct board *board;

/**
 * struct file - an open /dev/pmc, and guesses at what it holds
 * @fd: never closed, only replaced, so that a race cannot hit another kind of file
 * @private: only one thread uses it, which can therefore check what it reads
 * @ids: recent leaders
 * @ring_size: of its latest log
 * @ring_offset: likewise
 */
struct file {
	int fd;
	bool private;
	atomic_uint ids[6];
	atomic_uint ring_size;
	atomic_uint ring_offset;
};

/* events.c */
void random_group(struct pmc_op_pmcallocate *request, struct pmc_event_config *events);

/* requests.c */
void random_request(struct file *file);
bool every_op_succeeded(void);

/* mappings.c */
void random_mapping(struct file *file);

/* tasks.c */
void advertise(pid_t task);
void random_task_event(void);
void run_target(void);

/* owner.c */
int open_file(void);
void run_owner(struct file *inherited);

/* witness.c */
void run_witness(void);

#endif
