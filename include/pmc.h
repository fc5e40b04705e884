/* SPDX-License-Identifier: MIT */
/*
 * libpmc: performance counters through /dev/pmc.
 *
 * Unless it says otherwise, a function returns 0, or -1 with errno set and the
 * cause in pmc_error(). All are thread-safe; none prints or exits. In a forked
 * child the parent's ids are invalid, and new ones work.
 */
#ifndef PMC_H
#define PMC_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <linux/pmc.h>

/* Lazy binding would add its work to the first measurement, and a jump to each. */
#if defined(__GNUC__) && !defined(__clang__)
#define PMC_HOT_ __attribute__((nonnull, nothrow, noplt))
#else
#define PMC_HOT_ __attribute__((nonnull, nothrow))
#endif

typedef uint32_t pmc_id_t;
typedef uint64_t pmc_value_t;

/* FreeBSD's ranges and predicates. There is no PMC_ID_TO_*: ids are opaque. */
#define PMC_CAP_FIRST	PMC_CAP_INTERRUPT
#define PMC_CAP_LAST	PMC_CAP_DOMWIDE
#define PMC_CLASS_FIRST PMC_CLASS_TSC
#define PMC_CLASS_LAST	PMC_CLASS_SOFT
#define PMC_CPU_FIRST	PMC_CPU_AMD_K8
#define PMC_CPU_LAST	PMC_CPU_GENERIC
#define PMC_DISP_FIRST	PMC_DISP_STANDALONE
#define PMC_DISP_LAST	PMC_DISP_THREAD
#define PMC_MODE_FIRST	PMC_MODE_SS
#define PMC_MODE_LAST	PMC_MODE_TC
#define PMC_STATE_FIRST PMC_STATE_DISABLED
#define PMC_STATE_LAST	PMC_STATE_DELETED

#define PMC_IS_COUNTING_MODE(mode) ((mode) == PMC_MODE_SC || (mode) == PMC_MODE_TC)
#define PMC_IS_SAMPLING_MODE(mode) ((mode) == PMC_MODE_SS || (mode) == PMC_MODE_TS)
#define PMC_IS_SYSTEM_MODE(mode)   ((mode) == PMC_MODE_SS || (mode) == PMC_MODE_SC)
#define PMC_IS_VIRTUAL_MODE(mode)  ((mode) == PMC_MODE_TS || (mode) == PMC_MODE_TC)

#include <pmc-events.h>
#include <pmc-region.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the device. Optional: any function that needs it does the same. */
int pmc_init(void);

/* This thread's last failure: its cause, and what to do. Never NULL. */
const char *pmc_error(void);

/*
 * Allocating
 */

/*
 * @cpu is PMC_CPU_ANY in the task modes. @count is the value to start from; in
 * the sampling modes it is the period, or the frequency under PMC_F_FREQUENCY.
 */
int pmc_allocate(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *id,
		 uint64_t count);

/* A group: ids[0] leads, and starts, stops, attaches and releases them all. */
int pmc_allocate_many(const char *const *specs, int n, enum pmc_mode mode, uint32_t flags, int cpu,
		      pmc_id_t *ids, uint64_t count);

/* The same for events that pmc_encode() has translated. Each needs a name, for errors and logs. */
int pmc_allocate_encoded(const struct pmc_event_config *events, const char *const *names, int n,
			 enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *ids);

/*
 * The same for a sampling mode, with the fields of a sample and the size of its
 * stack as struct pmc_op_pmcallocate has them. IP, TID and TIME are implied.
 */
int pmc_allocate_sampling(const struct pmc_event_config *events, const char *const *names, int n,
			  enum pmc_mode mode, uint32_t flags, int cpu, uint32_t fields,
			  uint32_t stack_size, pmc_id_t *ids);

/* A read that another thread has under way either succeeds or fails; it does not fault. */
int pmc_release(pmc_id_t id);

/*
 * Counting. A function that acts on a whole group takes the id of its leader.
 */

/* @pid is a process, or a thread under PMC_F_THREAD. Zero is the caller. */
int pmc_attach(pmc_id_t id, pid_t pid);
int pmc_detach(pmc_id_t id, pid_t pid);

/* A task-mode group that was never attached counts the caller. */
int pmc_start(pmc_id_t id);
int pmc_stop(pmc_id_t id) PMC_HOT_;

/*
 * These fail on a count that is spoiled (EIO) or estimated (EDOM). They use
 * RDPMC if the caller attached or started the group, is the one thread that it
 * counts, and no child can inherit it; otherwise they ask the driver. The first
 * read of the running group sets that up, outside the count; so does pmc_reader().
 */
int pmc_read(pmc_id_t id, pmc_value_t *value) PMC_HOT_;
int pmc_read_many(pmc_id_t id, pmc_value_t *values, int n) PMC_HOT_;

/* These three need a stopped PMC. pmc_set() sets a sampling PMC's period, not its count. */
int pmc_write(pmc_id_t id, pmc_value_t value);
int pmc_set(pmc_id_t id, pmc_value_t value);
int pmc_rw(pmc_id_t id, pmc_value_t new_value, pmc_value_t *old_value);

struct pmc_reading {
	uint64_t enabled;		   /* nanoseconds on a CPU while started */
	uint64_t running;		   /* the part in which the group had its rows */
	uint32_t status;		   /* PMC_STATUS_* */
	uint32_t state;			   /* enum pmc_state */
	pmc_value_t values[PMC_GROUP_MAX]; /* never scaled */
};

/* Succeeds on an estimated or spoiled count too, and says so in @reading. */
int pmc_read_full(pmc_id_t id, struct pmc_reading *reading);

/* The same for @n groups, such as one on each CPU. It interrupts the CPUs all at once. */
int pmc_read_groups(const pmc_id_t *leaders, int n, struct pmc_reading *readings);

/*
 * Reads a PMC_F_PER_THREAD or PMC_F_PER_PROCESS group task by task. @flags are
 * PMC_READTASKS_*. The caller frees *@tasks. Fails on a spoiled count.
 */
int pmc_read_tasks(pmc_id_t id, uint32_t flags, struct pmc_task_count **tasks, int *n);

/*
 * The log
 */

/*
 * Has a thread of the library's, which no PMC counts, write the log to a
 * duplicate of @fd: as a perf.data file, or in perf's pipe format unless @fd is at
 * the start of a file that it can seek in. A negative @fd closes the log.
 * Groups that sample or log need one to start (ENODATA).
 */
int pmc_configure_logfile(int fd);

/* The same with @ring_size bytes for each CPU: a power of two, or zero for 512 KiB. */
int pmc_configure_log(int fd, uint32_t ring_size);

/* Returns when all records so far are written. It and the next report any failed write. */
int pmc_flush_logfile(void);

/* Stops the groups that need the log, and completes it. exit() does that too. */
int pmc_close_logfile(void);

int pmc_writelog(uint32_t cookie);

struct pmc_log_totals {
	uint64_t bytes;
	uint64_t samples;
	uint64_t lost; /* records that found no room in a ring */
	uint64_t throttles;
};

/* What the open log, or else the last one, holds. Fails once a write has failed. */
int pmc_log_totals(struct pmc_log_totals *totals);

/*
 * Asking about a PMC
 */

/* A sampling PMC's period or frequency as it is in force, which mincount may have raised. */
int pmc_period(pmc_id_t id, uint64_t *period);

int pmc_capabilities(pmc_id_t id, uint32_t *caps);

/* The hardware counter's width. Counts always have 64 bits. */
int pmc_width(pmc_id_t id, uint32_t *width);

/* PMC_CAP_USER and PMC_CAP_SYSTEM as counted; zero if the event knows no rings. */
int pmc_rings(pmc_id_t id, uint32_t *rings);

/* The name of the row that the PMC has on @cpu just now; empty if it has none. */
int pmc_row_name(pmc_id_t id, int cpu, char *name, size_t size);

/*
 * Pins the PMC so that a bare RDPMC of @index gives this thread's own count.
 * Intel CPUs without full-width writes keep only its low 31 bits.
 */
int pmc_get_msr(pmc_id_t id, uint32_t *index);

/*
 * Asking about the machine, and managing it
 */

struct pmc_cpuinfo {
	enum pmc_cputype pm_cputype;
	uint32_t pm_ncpu;
	uint32_t pm_npmc;
	uint32_t pm_nclass;
	struct pmc_classinfo pm_classes[PMC_CLASS_MAX];
};

struct pmc_pmcinfo {
	int32_t pm_cpu;

	/* pmc_npmc() of them. */
	__extension__ struct pmc_info pm_pmcs[];
};

/* pmc(3) says what each of these counts. */
struct pmc_driverstats {
	uint64_t pm_intr_ignored;
	uint64_t pm_intr_processed;
	uint64_t pm_intr_bufferfull;
	uint64_t pm_syscalls;
	uint64_t pm_syscall_errors;
	uint64_t pm_buffer_requests;
	uint64_t pm_buffer_requests_failed;
	uint64_t pm_log_sweeps;
	uint64_t pm_throttles;
	uint64_t pm_takeovers;
	uint64_t pm_plans;
	uint64_t pm_tasks_lost;
	uint64_t pm_tamperings;
	uint64_t pm_groups;
	uint64_t pm_targets;
	uint64_t pm_hooks;
};

/* These two return the number. */
int pmc_ncpu(void);
int pmc_npmc(int cpu);

/* *@info belongs to the library. */
int pmc_cpuinfo(const struct pmc_cpuinfo **info);

/* All that the driver says about the machine, as of now. @size is sizeof(*@info). */
int pmc_machine(struct pmc_op_getcpuinfo *info, size_t size);

/* A sentence on an enum pmc_reason: the cause, and what to do. */
const char *pmc_explain(uint32_t reason);

/* The caller frees *@info. */
int pmc_pmcinfo(int cpu, struct pmc_pmcinfo **info);

int pmc_get_driver_stats(struct pmc_driverstats *stats);

/* @row indexes pm_pmcs; @cpu may be PMC_CPU_ANY. These three need CAP_SYS_ADMIN. */
int pmc_enable(int cpu, int row);
int pmc_disable(int cpu, int row);

/* Takes every PMC from every owner and gives the PMU back to the kernel. */
int pmc_evict(void);

/*
 * The inline reader, for very short code: RDPMC or an error, never a system call.
 */

struct pmc_reader {
	const volatile struct pmc_page *page;
	const void *thread; /* the thread pointer of the one that may read */
	int n;
};

/*
 * The calling thread's reader for a group that counts only this thread, or its
 * single-threaded process. It lasts until the group is released. NULL on error.
 */
const struct pmc_reader *pmc_reader(pmc_id_t id);

static inline const void *pmc_thread_pointer_(void)
{
	const void *self;

#ifdef __x86_64__
	__asm__("mov %%fs:0, %0" : "=r"(self));
#else
	__asm__("mov %%gs:0, %0" : "=r"(self));
#endif
	return self;
}

static inline pmc_value_t pmc_counter_value_(const volatile struct pmc_page_counter *counter)
{
	const struct pmc_page_counter *c = (const struct pmc_page_counter *)counter;
	unsigned long low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(c->index) : "memory");
	return c->total + ((((uint64_t)high << 32 | low) - c->base) & c->mask);
}

/* The ABI's retry loop, for @n >= 1. Returns nonzero if the page cannot be used just now. */
static inline __attribute__((always_inline)) int
pmc_page_read_(const volatile struct pmc_page *page, const volatile struct pmc_page_counter *first,
	       pmc_value_t *values, int n)
{
	uint32_t seq;
	int i;

	do {
		seq = page->seq;
		if (__builtin_expect(seq & 1, 0))
			return 1;
#pragma GCC unroll 32
		for (i = 0; i < PMC_GROUP_MAX; i++) {
			values[i] = pmc_counter_value_(first + i);
			if (i + 1 == n)
				break;
		}
		__asm__ volatile("" ::: "memory");
	} while (__builtin_expect(((const struct pmc_page *)page)->seq != seq, 0));
	return 0;
}

/*
 * Reads the group's first @n PMCs. Fails with EAGAIN, and no pmc_error(), in
 * another thread or process, or where pmc_read_many() would ask the driver.
 */
static inline __attribute__((always_inline)) int pmc_reader_read(const struct pmc_reader *reader,
								 pmc_value_t *values, int n)
{
	if (__builtin_expect(reader->thread == pmc_thread_pointer_(), 1) &&
	    __builtin_expect(n == 1 || (unsigned int)n - 1 < (unsigned int)reader->n, 1) &&
	    __builtin_expect(!pmc_page_read_(reader->page, reader->page->counters, values, n), 1))
		return 0;
	errno = EAGAIN;
	return -1;
}

/* The same between LFENCEs, so that no instruction moves across the read. */
static inline __attribute__((always_inline)) int pmc_reader_read_fenced(const struct pmc_reader
										*reader,
									pmc_value_t *values, int n)
{
	int ret;

	__asm__ volatile("lfence" ::: "memory");
	ret = pmc_reader_read(reader, values, n);
	__asm__ volatile("lfence" ::: "memory");
	return ret;
}

#ifdef __cplusplus
}
#endif

#endif /* PMC_H */
