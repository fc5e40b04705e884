/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctl ABI of /dev/pmc.
 *
 * Every argument starts with its own size and only ever grows. A shorter
 * argument than the first published one is EINVAL; a longer one is accepted if
 * its tail is zero, and is E2BIG otherwise. Fields named out_* are written by
 * the driver, also when the call fails. Reserved fields must be zero.
 *
 * The open file owns its PMCs: closing it frees them, and ids mean nothing on
 * another file. PIDs are in the caller's namespace. "Privileged" means that
 * both the opener and the caller hold CAP_PERFMON (or CAP_SYS_ADMIN) in the
 * initial user namespace.
 *
 * Errors that any op can give:
 *   ENOTTY      unknown op
 *   EFAULT      bad pointer
 *   EINVAL      a value is wrong
 *   EOPNOTSUPP  a flag or a value is well formed but not supported
 *   ENOENT      unknown id
 *   ENOMEM      out of memory
 *   EDQUOT      past a limit on an unprivileged user's memory
 */
#ifndef _UAPI_LINUX_PMC_H
#define _UAPI_LINUX_PMC_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMC_DEVICE "/dev/pmc"

/* Limits. */
#define PMC_GROUP_MAX	    32	       /* PMCs in a group */
#define PMC_FILE_GROUPS_MAX 16384      /* groups on one open file */
#define PMC_TASK_GROUPS_MAX 64	       /* groups that count one thread */
#define PMC_CPU_GROUPS_MAX  64	       /* system-wide groups on one CPU */
#define PMC_TASK_COUNTS_MAX 262144     /* unread per-task records of one group */
#define PMC_CALLCHAIN_MAX   128	       /* frames in a sample */
#define PMC_STACK_MAX	    61440      /* bytes of user stack in a sample */
#define PMC_RING_MAX	    (64 << 20) /* bytes in one CPU's ring */
#define PMC_CORE_TYPES_MAX  4
#define PMC_CLASS_MAX	    8
#define PMC_NAME_MAX	    64

#define PMC_CPU_ANY    (-1)
#define PMC_ID_INVALID (~0U)

/* Ops 0 to 19 have the numbers of FreeBSD's hwpmc. Ours start at 32. */
enum pmc_ops {
	PMC_OP_CONFIGURELOG = 0,
	PMC_OP_FLUSHLOG = 1,
	PMC_OP_GETCPUINFO = 2,
	PMC_OP_GETDRIVERSTATS = 3,
	PMC_OP_GETMODULEVERSION = 4,
	PMC_OP_GETPMCINFO = 5,
	PMC_OP_PMCADMIN = 6,
	PMC_OP_PMCALLOCATE = 7,
	PMC_OP_PMCATTACH = 8,
	PMC_OP_PMCDETACH = 9,
	PMC_OP_PMCGETMSR = 10,
	PMC_OP_PMCRELEASE = 11,
	PMC_OP_PMCRW = 12,
	PMC_OP_PMCSETCOUNT = 13,
	PMC_OP_PMCSTART = 14,
	PMC_OP_PMCSTOP = 15,
	PMC_OP_WRITELOG = 16,
	PMC_OP_CLOSELOG = 17,
	PMC_OP_GETDYNEVENTINFO = 18,
	PMC_OP_GETCAPS = 19,
	PMC_OP_READ = 32,
	PMC_OP_READTASKS = 33,
	PMC_OP_GETPAGE = 34,
	PMC_OP_GETROW = 35,
	PMC_OP_RETIRE = 36,
	PMC_OP_BIND = 37,
	PMC_OP_READGROUPS = 38,
};

/* The request number of an op: ioctl(fd, PMC_IOC(PMC_OP_PMCSTART), &arg). */
#define PMC_IOC_MAGIC 0xbe
#define PMC_IOC(op)   _IO(PMC_IOC_MAGIC, op)

enum pmc_class {
	PMC_CLASS_TSC = 0x0,  /* the time-stamp counter; read-only */
	PMC_CLASS_K8 = 0x2,   /* AMD, all families */
	PMC_CLASS_IAF = 0x6,  /* Intel core, fixed function */
	PMC_CLASS_IAP = 0x7,  /* Intel core, programmable */
	PMC_CLASS_UCF = 0x8,  /* Nehalem and Westmere uncore, fixed */
	PMC_CLASS_UCP = 0x9,  /* Nehalem and Westmere uncore, programmable */
	PMC_CLASS_SOFT = 0xf, /* counted by the driver */
};

/* Subclasses of PMC_CLASS_K8. Every other class has only subclass 0. */
enum pmc_subclass {
	PMC_SUBCLASS_CORE = 0,
	PMC_SUBCLASS_L3 = 1,
	PMC_SUBCLASS_DF = 2,
};

/* The event codes of PMC_CLASS_SOFT. */
enum pmc_soft_event {
	PMC_SOFT_TASK_CLOCK = 0,       /* nanoseconds on a CPU; takes no ring bit */
	PMC_SOFT_CONTEXT_SWITCHES = 1, /* happen in the kernel */
	PMC_SOFT_CPU_MIGRATIONS = 2,   /* happen in the kernel */
	PMC_SOFT_PAGE_FAULTS = 3,      /* by the ring that faulted */
};

enum pmc_mode {
	PMC_MODE_SS = 0, /* one CPU, sampling */
	PMC_MODE_SC = 1, /* one CPU, counting */
	PMC_MODE_TS = 2, /* tasks, sampling */
	PMC_MODE_TC = 3, /* tasks, counting */
};

enum pmc_state {
	PMC_STATE_DISABLED = 0,
	PMC_STATE_FREE = 1,
	PMC_STATE_ALLOCATED = 2,
	PMC_STATE_STOPPED = 3,
	PMC_STATE_RUNNING = 4,
	PMC_STATE_DELETED = 5,
};

/* What a row is used for. */
enum pmc_disp {
	PMC_DISP_STANDALONE = 0, /* a system-wide PMC */
	PMC_DISP_FREE = 1,
	PMC_DISP_THREAD = 2,  /* PMCs that follow tasks */
	PMC_DISP_UNKNOWN = 3, /* firmware, or another driver */
};

enum pmc_caps {
	PMC_CAP_INTERRUPT = 1 << 0,
	PMC_CAP_USER = 1 << 1,
	PMC_CAP_SYSTEM = 1 << 2,
	PMC_CAP_EDGE = 1 << 3,
	PMC_CAP_THRESHOLD = 1 << 4,
	PMC_CAP_READ = 1 << 5,
	PMC_CAP_WRITE = 1 << 6,
	PMC_CAP_INVERT = 1 << 7,
	PMC_CAP_QUALIFIER = 1 << 8,
	PMC_CAP_PRECISE = 1 << 9,
	PMC_CAP_TAGGING = 1 << 10,
	PMC_CAP_CASCADE = 1 << 11,
	PMC_CAP_SYSWIDE = 1 << 12,
	PMC_CAP_DOMWIDE = 1 << 13, /* shared by the CPUs of a package or a cache */
};

/* Flags of PMCALLOCATE, for any mode. */
#define PMC_F_MULTIPLEX 0x00080000 /* take turns where rows are short */

/* For the sampling modes. */
#define PMC_F_CALLCHAIN	    0x00000080 /* adds PERF_SAMPLE_CALLCHAIN to the fields */
#define PMC_F_USERCALLCHAIN 0x00000100 /* needs CALLCHAIN, which already implies it */
#define PMC_F_FREQUENCY	    0x00400000 /* a count is samples a second, not a period */

/* For the task modes. */
#define PMC_F_DESCENDANTS   0x00000002 /* present and future children too */
#define PMC_F_THREAD	    0x00010000 /* a target is one thread, not a process */
#define PMC_F_INHERIT	    0x00020000 /* future children too */
#define PMC_F_START_ON_EXEC 0x00040000 /* wait for the first exec by a target */

/* For PMC_MODE_TC. A logged count cannot be multiplexed. */
#define PMC_F_LOG_PROCCSW  0x00000004 /* log what a thread counted each time it ran */
#define PMC_F_LOG_PROCEXIT 0x00000008 /* log each process's count; not with PER_THREAD */
#define PMC_F_PER_THREAD   0x00100000 /* keep a count per thread; see READTASKS */
#define PMC_F_PER_PROCESS  0x00200000 /* keep a count per process */

/* Flags of PMCRW. */
#define PMC_F_NEWVALUE 0x00000010
#define PMC_F_OLDVALUE 0x00000020

/* How far a count can be trusted. Zero means exact and whole. */
#define PMC_STATUS_ESTIMATED 0x1 /* it took turns: scale by enabled / running */
#define PMC_STATUS_PARTIAL   0x2 /* exact, but some work was out of its sight */
#define PMC_STATUS_SPOILED   0x4 /* the values mean nothing */

/* Why the driver refused, or why it offers no hardware class. */
enum pmc_reason {
	PMC_REASON_NONE = 0,
	PMC_REASON_PERF_EVENT = 1,	/* EBUSY: perf_event holds the PMU */
	PMC_REASON_WATCHDOG = 2,	/* EBUSY: the NMI watchdog may not be paused */
	PMC_REASON_FIRMWARE = 3,	/* EBUSY: firmware holds the rows needed */
	PMC_REASON_NO_LOCKOUT = 4,	/* EBUSY: this kernel's perf cannot be locked out */
	PMC_REASON_UNCORE_DRIVER = 5,	/* EBUSY: the kernel's uncore driver has the rows */
	PMC_REASON_HYPERVISOR = 6,	/* ENODEV: a guest that was given no PMU */
	PMC_REASON_NO_PMU = 7,		/* ENODEV: the CPU announces none that we drive */
	PMC_REASON_BROKEN_PMU = 8,	/* ENODEV: its registers do not hold a value */
	PMC_REASON_OTHER_PMCS = 9,	/* ENOSPC: PMCs outside the group are in the clash */
	PMC_REASON_EXTRA_REGISTER = 10, /* ENOSPC: too many values for the extra registers */
	PMC_REASON_SELECT = 11,		/* EINVAL: a select bit that this CPU reserves */
	PMC_REASON_EXTRA = 12,		/* EINVAL: the event cannot take that extra value */
	PMC_REASON_ROWS = 13,		/* EINVAL: no row of the mask counts the event */
	PMC_REASON_KERNEL_MODE = 14,	/* EPERM: kernel-mode events */
	PMC_REASON_OTHER_CPUS = 15,	/* EPERM: an event that sees other logical CPUs */
	PMC_REASON_SYSTEM_MODE = 16,	/* EPERM: system-wide modes */
	PMC_REASON_TARGET = 17,		/* EPERM: the caller may not read that task */
	PMC_REASON_OTHERS_MEMORY = 18,	/* EPERM: every task's registers or stack */
};

/* Bits of pmc_config.select that all core classes share with the hardware. */
#define PMC_SELECT_EVENT     0x000000ffULL
#define PMC_SELECT_UMASK     0x0000ff00ULL
#define PMC_SELECT_USR	     0x00010000ULL
#define PMC_SELECT_OS	     0x00020000ULL
#define PMC_SELECT_EDGE	     0x00040000ULL
#define PMC_SELECT_ANYTHREAD 0x00200000ULL /* Intel; privileged */
#define PMC_SELECT_INV	     0x00800000ULL
#define PMC_SELECT_CMASK     0xff000000ULL

/* Bits of pmc_config.rows. */
#define PMC_ROW_FIXED_SHIFT 16
#define PMC_ROW_GENERAL(i)  (1U << (i))
#define PMC_ROW_FIXED(i)    (1U << (PMC_ROW_FIXED_SHIFT + (i)))

/**
 * struct pmc_config - an event on one type of core
 * @select: the event select register as the vendor lays it out, without the
 *	enable and interrupt bits. With neither PMC_SELECT_USR nor _OS, every
 *	ring that the caller may see is counted.
 *	IAF names counter 0 as 0x00c0, counter 1 as 0x003c, and any counter i
 *	as (i + 1) << 8; IAP accepts those too, and uses a fixed counter where
 *	one can count the event. SOFT takes an &enum pmc_soft_event and the ring
 *	bits. TSC and UCF take zero.
 * @extra: the value for the event's extra register (offcore response, front
 *	end), or zero. Either offcore event code may end up on either register.
 * @rows: the counters that may be used, or zero for any. It only narrows the
 *	driver's own constraints.
 * @reserved: zero
 */
struct pmc_config {
	__aligned_u64 select;
	__aligned_u64 extra;
	__u32 rows;
	__u32 reserved;
};

/**
 * struct pmc_event_config - one PMC of a PMCALLOCATE
 * @class_id: &enum pmc_class
 * @subclass: &enum pmc_subclass
 * @core_types: zero if @config[0] holds for every type of core. Otherwise bit
 *	t says that @config[t] holds for core type t of GETCPUINFO; time on any
 *	other type is not counted, and makes the count PMC_STATUS_PARTIAL.
 * @tag: the caller's own number for the event; GETPMCINFO shows it
 * @count: the value to start from. In the sampling modes, the events between
 *	samples, or under PMC_F_FREQUENCY the samples in a second on a CPU.
 * @log_id: the id that its records bear in the log; zero for @out_id
 * @config: what to count
 * @out_id: the new PMC's id. The first of a group is its leader.
 * @out_rings: PMC_CAP_USER and PMC_CAP_SYSTEM, as counted; zero for an event
 *	that knows no rings
 * @out_count: @count as it is in force: a period is raised to the module's
 *	mincount, and a frequency lowered to 100,000
 */
struct pmc_event_config {
	__u32 class_id;
	__u32 subclass;
	__u32 core_types;
	__u32 tag;
	__aligned_u64 count;
	__aligned_u64 log_id;
	struct pmc_config config[PMC_CORE_TYPES_MAX];
	__u32 out_id;
	__u32 out_rings;
	__aligned_u64 out_count;
};

/**
 * struct pmc_op_pmcallocate - PMC_OP_PMCALLOCATE: make a group of PMCs
 * @size: sizeof(struct pmc_op_pmcallocate)
 * @mode: &enum pmc_mode
 * @flags: PMC_F_*
 * @cpu: a CPU for the system modes, PMC_CPU_ANY for the task modes
 * @nevents: 1 to PMC_GROUP_MAX
 * @event_size: sizeof(struct pmc_event_config)
 * @events: pointer to @nevents of &struct pmc_event_config
 * @sample_fields: in the sampling modes, what a sample holds, else zero: any of
 *	perf's PERF_SAMPLE_IP, _TID, _TIME, _CPU, _PERIOD, _CALLCHAIN, _REGS_USER
 *	and _STACK_USER. _IDENTIFIER is implied. Zero stands for the first five.
 *	With a copy of the stack, a call chain has only its kernel part.
 * @stack_size: for _STACK_USER, a multiple of 8 up to PMC_STACK_MAX, else zero
 * @out_reason: &enum pmc_reason, on failure
 * @out_culprits: on failure, bit i is set if event i is at fault
 *
 * A group starts, stops, attaches and is released as one, through its leader.
 * PMCs of a shared unit (UCF, UCP, L3, DF) need PMC_MODE_SC, and form groups
 * only with PMCs of the same unit. The first core PMC takes the PMU. Only
 * classes with PMC_CAP_INTERRUPT can sample (else EOPNOTSUPP).
 *
 * ENODEV: no such class here. ENXIO: @cpu is offline. EPERM, EBUSY, ENOSPC:
 * see @out_reason. EMFILE: past PMC_FILE_GROUPS_MAX or PMC_CPU_GROUPS_MAX.
 */
struct pmc_op_pmcallocate {
	__u32 size;
	__u32 mode;
	__u32 flags;
	__s32 cpu;
	__u32 nevents;
	__u32 event_size;
	__aligned_u64 events;
	__u32 sample_fields;
	__u32 stack_size;
	__u32 out_reason;
	__u32 out_culprits;
};

/**
 * struct pmc_op_pmcattach - PMC_OP_PMCATTACH and PMC_OP_PMCDETACH
 * @size: sizeof(struct pmc_op_pmcattach)
 * @id: the leader of a group in a task mode; it may be running
 * @pid: a process, or a thread under PMC_F_THREAD; zero is the caller
 * @out_reason: &enum pmc_reason, on failure
 * @out_culprits: on ENOSPC, bit i is set if the group's PMC i is in the clash
 * @reserved: zero
 *
 * Detaching keeps what was counted. If the group is inherited, detaching its only
 * target detaches every task; detaching any other takes along the processes that
 * are its descendants at that time.
 *
 * ESRCH: no such task, or it is exiting. EPERM: a task that the caller may not
 * read, a kernel thread, or any change after PMCGETMSR. EEXIST: already
 * attached. EINVAL: not attached. ENOSPC: it does not fit beside the target's
 * other PMCs. EMFILE: past PMC_TASK_GROUPS_MAX. ECANCELED: evicted.
 */
struct pmc_op_pmcattach {
	__u32 size;
	__u32 id;
	__s32 pid;
	__u32 out_reason;
	__u32 out_culprits;
	__u32 reserved;
};

/**
 * struct pmc_op_simple - PMC_OP_PMCSTART, _PMCSTOP, _PMCRELEASE and _RETIRE
 * @size: sizeof(struct pmc_op_simple)
 * @id: the leader of a group
 *
 * Starting and stopping are idempotent, and have taken effect on every CPU when
 * they return. Starting a task-mode group that was never attached attaches it
 * to the caller, with the errors of PMCATTACH. A PMC_F_START_ON_EXEC group
 * waits for the exec whether or not it is started; stopping it ends the wait.
 * ENODATA: the group samples or logs, and the file has no log.
 *
 * RETIRE evicts the group: it frees its rows and spoils its counts, but the
 * process may still execute RDPMC. It stands in for PMCRELEASE while another
 * thread may be in the middle of reading the group's page.
 */
struct pmc_op_simple {
	__u32 size;
	__u32 id;
};

/**
 * struct pmc_op_bind - PMC_OP_BIND: tie the file's PMCs to the calling process
 * @size: sizeof(struct pmc_op_bind)
 * @reserved: zero
 *
 * From now on, the first time that this process closes a descriptor of the file,
 * by exit or exec too, every group is released and the log ends. A forked child
 * that still has a copy then keeps nothing alive. If some task is in the middle
 * of an op on the file, the groups are evicted instead, and the log stays.
 */
struct pmc_op_bind {
	__u32 size;
	__u32 reserved;
};

/**
 * struct pmc_op_pmcrw - PMC_OP_PMCRW: read one PMC, write it, or both
 * @size: sizeof(struct pmc_op_pmcrw)
 * @id: any PMC
 * @flags: PMC_F_OLDVALUE, PMC_F_NEWVALUE or both
 * @reserved: zero
 * @value: in, the new value; out, the old one
 *
 * EIO: the count is spoiled. EDOM: it is an estimate, so use PMC_OP_READ.
 * EBUSY: a write while running. EOPNOTSUPP: a write to the TSC. A sampling PMC
 * counts too, and this is its count.
 */
struct pmc_op_pmcrw {
	__u32 size;
	__u32 id;
	__u32 flags;
	__u32 reserved;
	__aligned_u64 value;
};

/**
 * struct pmc_op_pmcsetcount - PMC_OP_PMCSETCOUNT: set a count or a period
 * @size: sizeof(struct pmc_op_pmcsetcount)
 * @id: any PMC of a stopped group (else EBUSY)
 * @count: in, as &pmc_event_config.count; out, as it is in force
 */
struct pmc_op_pmcsetcount {
	__u32 size;
	__u32 id;
	__aligned_u64 count;
};

/* Fail as PMCRW does rather than report a status, and leave the times zero. */
#define PMC_READ_PLAIN 0x1

/**
 * struct pmc_op_read - PMC_OP_READ: read a whole group
 * @size: sizeof(struct pmc_op_read)
 * @id: the leader
 * @flags: PMC_READ_*
 * @nvalues: how many of the group's PMCs to read, from the leader on
 * @values: pointer to @nvalues of __u64, never scaled
 * @out_enabled: nanoseconds that the targets (or the CPU) ran while started
 * @out_running: the part of that time in which the group had its rows
 * @out_status: PMC_STATUS_*
 * @out_state: &enum pmc_state
 */
struct pmc_op_read {
	__u32 size;
	__u32 id;
	__u32 flags;
	__u32 nvalues;
	__aligned_u64 values;
	__aligned_u64 out_enabled;
	__aligned_u64 out_running;
	__u32 out_status;
	__u32 out_state;
};

/**
 * struct pmc_group_count - what one group counted
 * @enabled: as &pmc_op_read.out_enabled
 * @running: as &pmc_op_read.out_running
 * @status: PMC_STATUS_*
 * @state: &enum pmc_state
 * @values: one for each PMC of the group, never scaled; the rest is not written
 */
struct pmc_group_count {
	__aligned_u64 enabled;
	__aligned_u64 running;
	__u32 status;
	__u32 state;
	__aligned_u64 values[PMC_GROUP_MAX];
};

/**
 * struct pmc_op_readgroups - PMC_OP_READGROUPS: read many groups at one moment
 * @size: sizeof(struct pmc_op_readgroups)
 * @flags: none so far
 * @ids: pointer to @ngroups of __u32, each a leader
 * @counts: pointer to @ngroups of &struct pmc_group_count
 * @ngroups: at most PMC_FILE_GROUPS_MAX
 * @count_size: sizeof(struct pmc_group_count)
 * @out_index: @ngroups, or on failure the group that caused it
 * @reserved: zero
 *
 * Like a READ of each, but the CPUs are interrupted once, and all together.
 */
struct pmc_op_readgroups {
	__u32 size;
	__u32 flags;
	__aligned_u64 ids;
	__aligned_u64 counts;
	__u32 ngroups;
	__u32 count_size;
	__u32 out_index;
	__u32 reserved;
};

/* In pmc_task_count.flags: the task is gone and its counts are final. */
#define PMC_TASK_EXITED 0x1

/**
 * struct pmc_task_count - what one thread or process counted
 * @pid: its process; zero if the caller's namespace does not show it
 * @tid: the thread; equal to @pid under PMC_F_PER_PROCESS
 * @ppid: its parent process when it was first seen
 * @flags: PMC_TASK_*
 * @comm: its latest name, NUL-terminated
 * @enabled: as in &struct pmc_op_read
 * @running: as in &struct pmc_op_read
 * @values: one for each PMC of the group; the rest are zero
 */
struct pmc_task_count {
	__s32 pid;
	__s32 tid;
	__s32 ppid;
	__u32 flags;
	char comm[16];
	__aligned_u64 enabled;
	__aligned_u64 running;
	__aligned_u64 values[PMC_GROUP_MAX];
};

/* Forget the tasks that this call reports as exited. The total keeps their counts. */
#define PMC_READTASKS_REAP 0x1

/**
 * struct pmc_op_readtasks - PMC_OP_READTASKS: read a group task by task
 * @size: sizeof(struct pmc_op_readtasks)
 * @id: the leader of a PMC_F_PER_THREAD or PMC_F_PER_PROCESS group
 * @flags: PMC_READTASKS_*
 * @ntasks: in, the room at @tasks; out, the number of records
 * @tasks: pointer to an array of &struct pmc_task_count, filled oldest first
 * @task_size: sizeof(struct pmc_task_count)
 * @out_status: PMC_STATUS_*, for the group
 *
 * EMSGSIZE: too little room; @ntasks says how much is needed.
 */
struct pmc_op_readtasks {
	__u32 size;
	__u32 id;
	__u32 flags;
	__u32 ntasks;
	__aligned_u64 tasks;
	__u32 task_size;
	__u32 out_status;
};

/**
 * struct pmc_page_counter - one PMC in a &struct pmc_page
 * @total: the count when @base was taken
 * @base: the hardware counter at that time
 * @mask: the counter's width as a mask; zero while the group is stopped
 * @index: the operand for RDPMC
 * @reserved: zero
 */
struct pmc_page_counter {
	__aligned_u64 total;
	__aligned_u64 base;
	__aligned_u64 mask;
	__u32 index;
	__u32 reserved;
};

/**
 * struct pmc_page - lets the one thread that a group counts read it by RDPMC
 * @seq: changes whenever the page does; odd while the page cannot be used
 * @ncounters: the size of the group
 * @reserved: zero
 * @counters: the group's PMCs, leader first
 *
 * Only the thread that called GETPAGE may use it, like this, with compiler
 * barriers between the steps:
 *
 *	do {
 *		seq = page->seq;
 *		if (seq & 1)
 *			return read_by_ioctl();
 *		value = c->total + ((rdpmc(c->index) - c->base) & c->mask);
 *	} while (page->seq != seq);
 */
struct pmc_page {
	__u32 seq;
	__u32 ncounters;
	__aligned_u64 reserved[3];
	struct pmc_page_counter counters[PMC_GROUP_MAX];
};

/**
 * struct pmc_op_getpage - PMC_OP_GETPAGE: allow RDPMC and prepare the page
 * @size: sizeof(struct pmc_op_getpage)
 * @id: the leader
 * @out_offset: where to mmap() one page of the file, PROT_READ and MAP_SHARED
 *
 * The group must have core PMCs only, have no flag but THREAD or START_ON_EXEC,
 * and count only the caller or its process (else EINVAL); one that was never
 * attached is attached to the caller. While a process has other threads, the
 * page stays odd. The mapping is not copied by fork. The process may use RDPMC
 * until it has released every such group.
 *
 * EACCES: the administrator has turned RDPMC off.
 */
struct pmc_op_getpage {
	__u32 size;
	__u32 id;
	__aligned_u64 out_offset;
};

/**
 * struct pmc_op_getmsr - PMC_OP_PMCGETMSR: make a bare RDPMC give the count
 * @size: sizeof(struct pmc_op_getmsr)
 * @id: any PMC of a group that GETPAGE would accept
 * @out_index: the operand for RDPMC
 * @out_width: how many low bits of the result are the calling thread's count
 *
 * The PMC gets a row of its own for good (else ENOSPC), which is written at
 * each switch to the thread. The page is cheaper, and has all 64 bits.
 */
struct pmc_op_getmsr {
	__u32 size;
	__u32 id;
	__u32 out_index;
	__u32 out_width;
};

/**
 * struct pmc_op_caps - PMC_OP_GETCAPS: what a PMC's row can do
 * @size: sizeof(struct pmc_op_caps)
 * @id: any PMC
 * @out_caps: &enum pmc_caps
 * @out_width: the hardware counter's width in bits; counts always have 64
 */
struct pmc_op_caps {
	__u32 size;
	__u32 id;
	__u32 out_caps;
	__u32 out_width;
};

/**
 * struct pmc_op_getrow - PMC_OP_GETROW: where a PMC is placed just now
 * @size: sizeof(struct pmc_op_getrow)
 * @id: any PMC
 * @cpu: the CPU to answer for; ignored in the system modes
 * @out_row: an index into that CPU's GETPMCINFO, or -1 if it has none there
 * @out_name: the row's name
 */
struct pmc_op_getrow {
	__u32 size;
	__u32 id;
	__s32 cpu;
	__s32 out_row;
	char out_name[16];
};

/**
 * struct pmc_op_getmoduleversion - PMC_OP_GETMODULEVERSION
 * @size: sizeof(struct pmc_op_getmoduleversion)
 * @out_version: the release, as 0xMMmmpppp. It is for people: programs find
 *	features by trying them.
 */
struct pmc_op_getmoduleversion {
	__u32 size;
	__u32 out_version;
};

/**
 * struct pmc_classinfo - one class of counters
 * @pm_class: &enum pmc_class
 * @pm_caps: &enum pmc_caps of its core rows
 * @pm_width: bits in a counter
 * @pm_num: rows, of all its subclasses
 */
struct pmc_classinfo {
	__u32 pm_class;
	__u32 pm_caps;
	__u32 pm_width;
	__u32 pm_num;
};

/**
 * struct pmc_core_type - one type of core
 * @id: EAX of CPUID leaf 0x1a on a hybrid CPU (bits 31:24 are 0x40 for a P
 *	core, 0x20 for an E core), else zero
 * @rows: its counters, as PMC_ROW_* bits
 * @missing_events: Intel's architectural events that it lacks, by their bit in
 *	EBX of CPUID leaf 0xa
 * @reserved: zero
 */
struct pmc_core_type {
	__u32 id;
	__u32 rows;
	__u32 missing_events;
	__u32 reserved;
};

enum pmc_vendor {
	PMC_VENDOR_OTHER = 0,
	PMC_VENDOR_INTEL = 1,
	PMC_VENDOR_AMD = 2, /* and Hygon */
};

/* In pmc_op_getcpuinfo.out_flags. */
#define PMC_INFO_PRIVILEGED	 0x1  /* the caller is privileged */
#define PMC_INFO_SYSTEM_MODES	 0x2  /* the caller may use the system modes */
#define PMC_INFO_PMU_TAKEN	 0x4  /* the driver holds the PMU now */
#define PMC_INFO_WATCHDOG_PAUSED 0x8  /* and has paused the NMI watchdog for it */
#define PMC_INFO_L3		 0x10 /* class K8 has PMC_SUBCLASS_L3 */
#define PMC_INFO_DF		 0x20 /* class K8 has PMC_SUBCLASS_DF */

/**
 * struct pmc_op_getcpuinfo - PMC_OP_GETCPUINFO: describe the machine
 * @size: sizeof(struct pmc_op_getcpuinfo)
 * @out_flags: PMC_INFO_*
 * @out_reason: &enum pmc_reason if there is no hardware class, else zero
 * @out_vendor: &enum pmc_vendor
 * @out_family: from CPUID, extended part included
 * @out_model: likewise
 * @out_stepping: from CPUID
 * @out_perfmon: Intel's perfmon version; on AMD 2 with PerfMonV2, else 1
 * @out_ncpu: one more than the highest possible CPU number
 * @out_npmc: rows in each CPU's GETPMCINFO
 * @out_nclass: entries of @out_classes in use
 * @out_ncore_types: entries of @out_core_types in use; zero without a PMU
 * @out_classes: the classes, in the order of their rows
 * @out_core_types: the types of core
 */
struct pmc_op_getcpuinfo {
	__u32 size;
	__u32 out_flags;
	__u32 out_reason;
	__u32 out_vendor;
	__u32 out_family;
	__u32 out_model;
	__u32 out_stepping;
	__u32 out_perfmon;
	__u32 out_ncpu;
	__u32 out_npmc;
	__u32 out_nclass;
	__u32 out_ncore_types;
	struct pmc_classinfo out_classes[PMC_CLASS_MAX];
	struct pmc_core_type out_core_types[PMC_CORE_TYPES_MAX];
};

/* Who holds a row, in pmc_info.pm_holder. */
enum pmc_holder {
	PMC_HOLDER_NONE = 0,
	PMC_HOLDER_PMC = 1,	 /* one of our owners */
	PMC_HOLDER_FIRMWARE = 2, /* found enabled, and left alone */
	PMC_HOLDER_KERNEL = 3,	 /* perf_event, the watchdog or an uncore driver */
	PMC_HOLDER_ERRATUM = 4,	 /* it would count wrongly */
	PMC_HOLDER_ABSENT = 5,	 /* this type of core lacks it */
};

/**
 * struct pmc_info - one row of one CPU
 * @pm_name: such as "IAP-0", NUL-terminated
 * @pm_class: &enum pmc_class
 * @pm_enabled: zero if PMCADMIN disabled it, or if it cannot be used
 * @pm_rowdisp: &enum pmc_disp
 * @pm_ownerpid: the process that opened the file of a PMC on it; -1 if there is
 *	none; zero if it is not the caller's to see
 * @pm_mode: that PMC's &enum pmc_mode
 * @pm_event: its tag
 * @pm_flags: its PMC_F_*
 * @pm_holder: &enum pmc_holder
 * @pm_reloadcount: its sampling period
 * @pm_select: its select value
 * @pm_subclass: &enum pmc_subclass
 * @pm_caps: the row's &enum pmc_caps
 * @pm_mask: the row's bit in &pmc_config.rows; zero for TSC and SOFT
 * @pm_domain: for a PMC_CAP_DOMWIDE row, a number that exactly the CPUs that
 *	share it have in common; else the CPU
 * @pm_npmcs: how many PMCs use it: equal events share a row, and PMCs of
 *	separate tasks have it in turn. The other fields describe one of them.
 * @pm_core_type: the CPU's index in &pmc_op_getcpuinfo.out_core_types
 *
 * An unprivileged caller is told the details only of its own user's PMCs.
 */
struct pmc_info {
	char pm_name[PMC_NAME_MAX];
	__u32 pm_class;
	__u32 pm_enabled;
	__u32 pm_rowdisp;
	__s32 pm_ownerpid;
	__u32 pm_mode;
	__u32 pm_event;
	__u32 pm_flags;
	__u32 pm_holder;
	__aligned_u64 pm_reloadcount;
	__aligned_u64 pm_select;
	__u32 pm_subclass;
	__u32 pm_caps;
	__u32 pm_mask;
	__u32 pm_domain;
	__u32 pm_npmcs;
	__u32 pm_core_type;
};

/**
 * struct pmc_op_getpmcinfo - PMC_OP_GETPMCINFO: who holds each row of a CPU
 * @size: sizeof(struct pmc_op_getpmcinfo)
 * @cpu: an online CPU (else ENXIO)
 * @nrows: in, the room at @rows; out, the number of rows (EMSGSIZE if more)
 * @row_size: sizeof(struct pmc_info)
 * @rows: pointer to an array of &struct pmc_info
 */
struct pmc_op_getpmcinfo {
	__u32 size;
	__s32 cpu;
	__u32 nrows;
	__u32 row_size;
	__aligned_u64 rows;
};

/**
 * struct pmc_op_pmcadmin - PMC_OP_PMCADMIN: manage rows; needs CAP_SYS_ADMIN
 * @size: sizeof(struct pmc_op_pmcadmin)
 * @state: PMC_STATE_DISABLED keeps PMCs off a hardware row (EBUSY if they do
 *	not fit without it), and PMC_STATE_FREE undoes that. PMC_STATE_DELETED
 *	evicts every group of every owner and gives the PMU back: their counts
 *	are spoiled, and they can only be released.
 * @cpu: a CPU, or PMC_CPU_ANY for all; PMC_CPU_ANY when evicting
 * @row: an index into GETPMCINFO; zero when evicting
 */
struct pmc_op_pmcadmin {
	__u32 size;
	__u32 state;
	__s32 cpu;
	__u32 row;
};

/**
 * struct pmc_op_getdriverstats - PMC_OP_GETDRIVERSTATS: totals since loading
 * @size: sizeof(struct pmc_op_getdriverstats)
 * @reserved: zero
 * @out_ioctls: calls
 * @out_ioctl_errors: calls that failed
 * @out_takeovers: times that the PMU was taken
 * @out_plans: placements worked out
 * @out_tasks_lost: new tasks that could not be followed, for lack of memory
 * @out_tamperings: times that someone else was found to have written a register
 * @out_groups: groups that exist now
 * @out_targets: processes and threads that are watched now
 * @out_hooks: tracepoints, kprobes and NMI handlers that are in place now
 * @out_nmis: NMIs that found an overflow
 * @out_stray_nmis: NMIs that came after their overflow was dealt with
 * @out_records: records that were due in a log
 * @out_records_lost: those that found no room
 * @out_throttles: times that a CPU paused its sampling
 * @out_flushes: calls of FLUSHLOG
 */
struct pmc_op_getdriverstats {
	__u32 size;
	__u32 reserved;
	__aligned_u64 out_ioctls;
	__aligned_u64 out_ioctl_errors;
	__aligned_u64 out_takeovers;
	__aligned_u64 out_plans;
	__aligned_u64 out_tasks_lost;
	__aligned_u64 out_tamperings;
	__aligned_u64 out_groups;
	__aligned_u64 out_targets;
	__aligned_u64 out_hooks;
	__aligned_u64 out_nmis;
	__aligned_u64 out_stray_nmis;
	__aligned_u64 out_records;
	__aligned_u64 out_records_lost;
	__aligned_u64 out_throttles;
	__aligned_u64 out_flushes;
};

/**
 * struct pmc_dyn_event_descr - one event of class SOFT
 * @pm_ev_name: its name, NUL-terminated
 * @pm_ev_code: &enum pmc_soft_event
 * @reserved: zero
 */
struct pmc_dyn_event_descr {
	char pm_ev_name[PMC_NAME_MAX];
	__u32 pm_ev_code;
	__u32 reserved;
};

/**
 * struct pmc_op_getdyneventinfo - PMC_OP_GETDYNEVENTINFO: list the soft events
 * @size: sizeof(struct pmc_op_getdyneventinfo)
 * @class_id: PMC_CLASS_SOFT
 * @nevents: in, the room at @events; out, their number (EMSGSIZE if more)
 * @event_size: sizeof(struct pmc_dyn_event_descr)
 * @events: pointer to an array of &struct pmc_dyn_event_descr
 */
struct pmc_op_getdyneventinfo {
	__u32 size;
	__u32 class_id;
	__u32 nevents;
	__u32 event_size;
	__aligned_u64 events;
};

/*
 * The log. A file has at most one, with a ring for each CPU. Rings hold the
 * records of <linux/perf_event.h>, stamped with CLOCK_MONOTONIC:
 *
 *   SAMPLE		as &pmc_op_pmcallocate.sample_fields says. Its weight is in
 *			PERIOD. A stack is cut to what could be read.
 *   COMM, FORK, EXIT,	of the tasks that a sampling or logging group is attached
 *   MMAP2		to, started or not; of all tasks while there is a
 *			PMC_MODE_SS group. What came before is in procfs.
 *			Mappings are the executable ones, and once the file
 *			has copied stacks, private read-only ones of files.
 *   READ		{ pid, tid, value, id }: PMC_F_LOG_PROCEXIT, or with
 *			PERF_RECORD_MISC_SWITCH_OUT a part of a thread's count
 *			under PMC_F_LOG_PROCCSW. The parts add up to the total.
 *   THROTTLE and	a PMC took no samples on that CPU in between, because
 *   UNTHROTTLE		they came faster than the CPU could bear
 *   LOST		so many records found no room
 *
 * All but samples end in the fields TID, TIME, CPU and IDENTIFIER, the last of
 * which is PMC_LOG_ID. A WRITELOG cookie is the IP of a sample with that id and
 * those fields.
 */
#define PMC_LOG_ID 1

/**
 * struct pmc_ring_header - the first page of a ring; its data follows
 * @head: bytes written so far, modulo 2^32. Read it with acquire.
 * @reserved: keeps the two on separate cache lines
 * @tail: bytes consumed. The owner writes it, with release.
 *
 * A position is taken modulo the ring's size. The data is mapped twice in a row,
 * so that no record is ever cut in two.
 */
struct pmc_ring_header {
	__u32 head;
	__u32 reserved[31];
	__u32 tail;
};

/* The file's groups never count the calling thread, which is there to drain the rings. */
#define PMC_LOG_EXEMPT_CALLER 0x1

/**
 * struct pmc_op_configurelog - PMC_OP_CONFIGURELOG: give the file a log
 * @size: sizeof(struct pmc_op_configurelog)
 * @flags: PMC_LOG_*
 * @ring_size: in, the bytes in each ring: a power of two from a page to
 *	PMC_RING_MAX, or zero for 512 KiB; out, that size
 * @reserved: zero
 * @out_offset: where to mmap() the ring of CPU 0, shared and writable, with the
 *	length of a page plus twice @ring_size. That of CPU n is n pages further
 *	on. A CPU that was not present has none (ENXIO).
 * @out_regs: the PERF_REG_X86_* that a sample's registers are, as a mask
 *
 * The rings are charged to the caller's memory cgroup. Without privilege, a
 * user's rings may take 1 MiB for each CPU plus RLIMIT_MEMLOCK (else EDQUOT).
 * poll() gives POLLIN when a ring is a quarter full, or many mappings wait.
 *
 * EBUSY: there is a log already. EOPNOTSUPP: the kernel has no kprobes.
 */
struct pmc_op_configurelog {
	__u32 size;
	__u32 flags;
	__u32 ring_size;
	__u32 reserved;
	__aligned_u64 out_offset;
	__aligned_u64 out_regs;
};

/**
 * struct pmc_op_log - PMC_OP_FLUSHLOG, PMC_OP_WRITELOG and PMC_OP_CLOSELOG
 * @size: sizeof(struct pmc_op_log)
 * @cookie: for WRITELOG, what to log; else zero
 *
 * FLUSHLOG writes what waits outside the rings: mappings, and the count of
 * losses. Call it before each round of draining. EAGAIN, from WRITELOG too:
 * there was no room, so drain and call again.
 *
 * CLOSELOG stops the groups that need the log, flushes it and ends it. Mapped
 * rings can still be drained. EINVAL, from all three: there is no log.
 */
struct pmc_op_log {
	__u32 size;
	__u32 cookie;
};

#endif /* _UAPI_LINUX_PMC_H */
