/* SPDX-License-Identifier: MIT */
/*
 * Reads logs: perf.data files and perf's pipe format, as FreeBSD's pmclog(3) events.
 *
 * Events come in time order, from memory that does not grow with the log. One
 * reader serves one thread at a time. Members under "Ours" are not in FreeBSD.
 */
#ifndef PMCLOG_H
#define PMCLOG_H

#include <sched.h> /* struct timespec, which C99's <time.h> lacks */

#include <linux/limits.h>

#include <pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Wide enough for a 64-bit kernel's addresses in a 32-bit program too. */
typedef uint64_t uintfptr_t;

#ifndef MAXCOMLEN
#define MAXCOMLEN 19
#endif
#ifndef PMC_CALLCHAIN_DEPTH_MAX
#define PMC_CALLCHAIN_DEPTH_MAX 512
#endif

#define PMCLOG_FD_NONE	    (-1)
#define PMCLOG_BUILD_ID_MAX 20

enum pmclog_state {
	PMCLOG_OK,
	PMCLOG_EOF,	     /* a log that was cut short gets here without a CLOSELOG */
	PMCLOG_REQUIRE_DATA, /* feed the reader, or wait until its descriptor is readable */
	PMCLOG_ERROR,	     /* see errno and pmc_error(); EBADMSG is a damaged log */
};

enum pmclog_type {
	PMCLOG_TYPE_CLOSELOG = 1,     /* the last event of a complete log */
	PMCLOG_TYPE_DROPNOTIFY = 2,   /* pl_dn */
	PMCLOG_TYPE_INITIALIZE = 3,   /* pl_i; the first event */
	PMCLOG_TYPE_PMCALLOCATE = 5,  /* pl_a; before any event of that PMC */
	PMCLOG_TYPE_PROCCSW = 8,      /* pl_c */
	PMCLOG_TYPE_PROCEXEC = 9,     /* pl_x */
	PMCLOG_TYPE_PROCEXIT = 10,    /* pl_e */
	PMCLOG_TYPE_PROCFORK = 11,    /* pl_f */
	PMCLOG_TYPE_SYSEXIT = 12,     /* pl_se; a process's first thread ended */
	PMCLOG_TYPE_USERDATA = 13,    /* pl_u */
	PMCLOG_TYPE_MAP_IN = 14,      /* pl_mi */
	PMCLOG_TYPE_CALLCHAIN = 16,   /* pl_cc; every sample, with a chain or without */
	PMCLOG_TYPE_THR_CREATE = 18,  /* pl_tc; a further thread is new, or has a new name */
	PMCLOG_TYPE_THR_EXIT = 19,    /* pl_te */
	PMCLOG_TYPE_PROC_CREATE = 20, /* pl_pc; a process has this name from now on */

	/* These never occur. They let programs written for FreeBSD compile. */
	PMCLOG_TYPE_PCSAMPLE = 4,
	PMCLOG_TYPE_PMCATTACH = 6,
	PMCLOG_TYPE_PMCDETACH = 7,
	PMCLOG_TYPE_MAP_OUT = 15,
	PMCLOG_TYPE_PMCALLOCATEDYN = 17,
};

/* The low half of pl_cpuflags. */
#define PMC_CC_F_USERSPACE 0x0001
#define PMC_CC_F_CPU	   0x0100 /* ours: the high half is the sample's CPU */
#define PMC_CC_F_CHAIN	   0x0200 /* ours: call chains were asked for */
#define PMC_CC_F_GUEST	   0x0400 /* ours: pl_pc[0] belongs to a virtual machine */
#define PMC_CC_F_REGS_32   0x0800 /* ours: pl_regs are a 32-bit task's */

#define PMC_CALLCHAIN_CPUFLAGS_TO_CPU(cpuflags)	     (((cpuflags) >> 16) & 0xffff)
#define PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(cpuflags) (PMC_CC_F_USERSPACE & (cpuflags))
#define PMC_CALLCHAIN_TO_CPUFLAGS(cpu, flags)	     ((cpu) << 16 | (0xffff & (flags)))

struct pmclog_ev_callchain {
	uint32_t pl_pid;
	uint32_t pl_tid;
	pmc_id_t pl_pmcid;
	uint32_t pl_cpuflags;
	uint32_t pl_cpuflags2;			   /* zero */
	uint32_t pl_npc;			   /* at least 1 */
	uintfptr_t pl_pc[PMC_CALLCHAIN_DEPTH_MAX]; /* the sampled address, then its callers */
	/* Ours. The pointers last until the next pmclog_read(). */
	uint64_t pl_period;	 /* the events that this sample stands for */
	uint64_t pl_regs_mask;	 /* bits of <asm/perf_regs.h>; zero without registers */
	const uint64_t *pl_regs; /* one user register for each bit, lowest first */
	const void *pl_stack;	 /* the user stack, from its pointer up */
	uint32_t pl_stack_size;
	uint32_t pl_nkernel; /* this many of pl_pc, from the first, are not user mode */
};

enum pmclog_drop {
	PMCLOG_DROP_LOST,      /* a ring was full */
	PMCLOG_DROP_THROTTLED, /* samples came too fast, so sampling paused */
};

struct pmclog_ev_dropnotify {
	/* Ours. */
	pmc_id_t pl_pmcid;
	enum pmclog_drop pl_reason;
	uint64_t pl_count; /* records lost; zero for a pause */
};

struct pmclog_ev_closelog {
	uint32_t pl_unused;
};

struct pmclog_ev_initialize {
	uint32_t pl_version;	 /* of the file format: 2 */
	uint32_t pl_arch;	 /* PMC_CPU_GENERIC */
	uint64_t pl_tsc_freq;	 /* zero: times are in nanoseconds already */
	struct timespec pl_ts;	 /* zero */
	char pl_cpuid[PATH_MAX]; /* empty if the log does not say */
};

/* What tells a mapped file from a later one of that name. Zero where the log is silent. */
struct pmclog_file_id {
	uint64_t pl_inode;
	uint64_t pl_generation;
	uint32_t pl_build_id_size;
	uint8_t pl_build_id[PMCLOG_BUILD_ID_MAX];
};

/* An executable mapping. It replaces whatever it overlaps. */
struct pmclog_ev_map_in {
	pid_t pl_pid; /* -1 for the kernel and its modules */
	uintfptr_t pl_start;
	char pl_pathname[PATH_MAX];
	/* Ours. */
	uint64_t pl_size;
	uint64_t pl_offset; /* in the file; for "[kernel.kallsyms]SYM", SYM's address */
	struct pmclog_file_id pl_file;
};

struct pmclog_ev_pmcallocate {
	const char *pl_evname; /* lasts until pmclog_close() */
	uint64_t pl_rate;      /* the period; zero for a counting PMC */
	uint32_t pl_event;     /* the low half of its configuration */
	uint32_t pl_flags;     /* of PMC_F_DESCENDANTS and PMC_F_CALLCHAIN */
	pmc_id_t pl_pmcid;
	/* Ours. */
	uint32_t pl_by_frequency; /* pl_rate is in Hz */
};

struct pmclog_ev_proccsw {
	pid_t pl_pid;
	pid_t pl_tid;
	pmc_id_t pl_pmcid;
	pmc_value_t pl_value; /* counted since the thread was switched in */
};

struct pmclog_ev_proccreate {
	pid_t pl_pid;
	uint32_t pl_flags; /* zero */
	char pl_pcomm[MAXCOMLEN + 1];
};

/* The process's mappings are gone. MAP_IN events follow, for the program too. */
struct pmclog_ev_procexec {
	pid_t pl_pid;
	pmc_id_t pl_pmcid;
	uintfptr_t pl_entryaddr; /* these three are zero */
	uintfptr_t pl_baseaddr;
	uintfptr_t pl_dynaddr;
	char pl_pathname[PATH_MAX]; /* as pl_pcomm if the program's mapping does not follow */
	/* Ours. */
	char pl_pcomm[MAXCOMLEN + 1];
};

struct pmclog_ev_procexit {
	uint32_t pl_pid;
	pmc_id_t pl_pmcid;
	pmc_value_t pl_value;
};

struct pmclog_ev_procfork {
	pid_t pl_oldpid;
	pid_t pl_newpid;
	/* Ours. */
	pid_t pl_oldtid; /* the thread that forked; zero if before the log began */
};

struct pmclog_ev_sysexit {
	pid_t pl_pid;
};

struct pmclog_ev_threadcreate {
	pid_t pl_tid;
	pid_t pl_pid;
	uint32_t pl_flags; /* zero */
	char pl_tdname[MAXCOMLEN + 1];
	/* Ours. */
	pid_t pl_oldtid; /* if not zero: its creator, whose name it has */
};

struct pmclog_ev_threadexit {
	pid_t pl_tid;
};

struct pmclog_ev_userdata {
	uint32_t pl_userdata;
};

/* For the types that never occur. */

struct pmclog_ev_map_out {
	pid_t pl_pid;
	uintfptr_t pl_start;
	uintfptr_t pl_end;
};

struct pmclog_ev_pcsample {
	uintfptr_t pl_pc;
	pid_t pl_pid;
	pid_t pl_tid;
	pmc_id_t pl_pmcid;
	uint32_t pl_flags;
	uint32_t pl_usermode;
};

struct pmclog_ev_pmcallocatedyn {
	char pl_evname[PMC_NAME_MAX];
	uint32_t pl_event;
	uint32_t pl_flags;
	pmc_id_t pl_pmcid;
};

struct pmclog_ev_pmcattach {
	pmc_id_t pl_pmcid;
	pid_t pl_pid;
	char pl_pathname[PATH_MAX];
};

struct pmclog_ev_pmcdetach {
	pmc_id_t pl_pmcid;
	pid_t pl_pid;
};

struct pmclog_ev {
	enum pmclog_state pl_state;
	int64_t pl_offset;     /* of the record; at PMCLOG_EOF, where whole records end */
	size_t pl_count;       /* events so far, with this one */
	struct timespec pl_ts; /* on the recording's clock; zero if the record has none */
	enum pmclog_type pl_type;
	void *pl_data; /* the perf_event record, if any; until the next read */
	int pl_len;
	union {
		struct pmclog_ev_callchain pl_cc;
		struct pmclog_ev_closelog pl_cl;
		struct pmclog_ev_dropnotify pl_dn;
		struct pmclog_ev_initialize pl_i;
		struct pmclog_ev_map_in pl_mi;
		struct pmclog_ev_map_out pl_mo;
		struct pmclog_ev_pcsample pl_s;
		struct pmclog_ev_pmcallocate pl_a;
		struct pmclog_ev_pmcallocatedyn pl_ad;
		struct pmclog_ev_pmcattach pl_t;
		struct pmclog_ev_pmcdetach pl_d;
		struct pmclog_ev_proccsw pl_c;
		struct pmclog_ev_proccreate pl_pc;
		struct pmclog_ev_procexec pl_x;
		struct pmclog_ev_procexit pl_e;
		struct pmclog_ev_procfork pl_f;
		struct pmclog_ev_sysexit pl_se;
		struct pmclog_ev_threadcreate pl_tc;
		struct pmclog_ev_threadexit pl_te;
		struct pmclog_ev_userdata pl_u;
	} pl_u;
};

/* Reads from @fd, which stays the caller's, or with PMCLOG_FD_NONE from pmclog_feed(). */
void *pmclog_open(int fd);

/*
 * @data must last until pmclog_read() next fails. NULL ends the stream, which
 * releases the events that were held back for ordering and leads to PMCLOG_EOF.
 */
int pmclog_feed(void *reader, char *data, int len);

/* Returns 0, or -1 with the reason in @ev->pl_state. */
int pmclog_read(void *reader, struct pmclog_ev *ev);

void pmclog_close(void *reader);

#ifdef __cplusplus
}
#endif

#endif /* PMCLOG_H */
