/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The driver's objects.
 *
 * An owner, an open file, has groups of PMCs. A target, a watched process or
 * thread, points to the set of groups that count it. A set has a ready plan for
 * each CPU, which says what to put on which row. A context switch looks the
 * next task up and loads that plan.
 *
 * Lock order:
 *
 *   owner->lock		the slow ops of one file; a group lives while it is held
 *     exec_update_lock		of a task that is being attached
 *       pmc_mutex		groups, sets, plans, boxes, the hooks and the claim
 *         cpus_read_lock()	so hotplug callbacks never take pmc_mutex
 *           pmc_target_lock, tally_lock, box_lock	raw, never nested
 *
 * The switch takes none of them. It and the fast ops run with preemption off,
 * which is their RCU read section. A CPU keeps its plan for longer than that, so
 * a plan is retired, flushed from the CPUs by pmc_sync(), and only then freed.
 */
#ifndef PMC_DRIVER_H
#define PMC_DRIVER_H

#include "pmu.h"

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <asm/local64.h>

#define PMC_F_INHERITED (PMC_F_INHERIT | PMC_F_DESCENDANTS)
#define PMC_F_LOGGED	(PMC_F_LOG_PROCCSW | PMC_F_LOG_PROCEXIT)
#define PMC_NO_PERIOD	U32_MAX
#define PMC_F_TALLIED	(PMC_F_PER_THREAD | PMC_F_PER_PROCESS)

/* Our hooks into the kernel, in the bundles in which groups need them. */
enum pmc_hook_bundle {
	PMC_HOOKS_TASKS,
	PMC_HOOKS_MIGRATIONS,
	PMC_HOOKS_FAULTS,
	PMC_HOOKS_MAPPINGS,
	PMC_HOOKS_NMI,
	PMC_NR_HOOK_BUNDLES
};

/* What a user can have only so much of. */
enum pmc_resource {
	PMC_RESOURCE_RINGS,   /* bytes */
	PMC_RESOURCE_PLANS,   /* bytes, for one CPU */
	PMC_RESOURCE_RECORDS, /* tallies, and mappings that wait */
	PMC_RESOURCE_RESERVE, /* objects taken from it, and not yet replaced */
	PMC_NR_RESOURCES
};

/**
 * struct pmc_counts - what one group has counted on one CPU
 * @node: in group->visited, from the group's first run here
 * @host: the CPU, once @node is linked
 * @counting: the group is started, as far as this CPU has been told
 * @publishing: the running task reads the group's page
 * @tally: where the running task's share goes too
 * @enabled: nanoseconds
 * @waiting: the part of them without rows
 * @values: one for each PMC
 *
 * Only its CPU writes it, with interrupts off. @counting, @publishing and @tally
 * hold while that CPU's plan has the group.
 */
struct pmc_counts {
	struct llist_node node;
	const struct pmc_cpu *host;
	bool counting;
	bool publishing;
	struct pmc_tally *tally;
	local64_t enabled;
	local64_t waiting;
	local64_t values[];
};

/**
 * struct pmc_group - PMCs that act as one
 * @id: the leader's
 * @flags: PMC_F_*
 * @state: &enum pmc_state; DELETED once it is evicted or released
 * @status: PMC_STATUS_*; bits are only ever set
 * @npmcs: entries of @pmcs
 * @cpu: its CPU in the system modes, else PMC_CPU_ANY
 * @core: some PMC is on a core's row
 * @core_only: all are, and just count
 * @privileged: it may follow a task through an exec that gains privilege
 * @plugged: it is on the hardware, or in sets
 * @attached: it has had a target, or needs none
 * @counts: per CPU
 * @visited: the @counts that are in use, so that a read need not visit every CPU
 * @box: the shared unit that holds it, if it is of such a class
 * @bias: added to what each PMC has counted; set by writes
 * @page: for RDPMC, from the first GETPAGE on
 * @reader: the thread that may use @page; only ever compared
 * @page_stale: @page's totals must be summed anew before it is used
 * @pinned: PMCs whose counter holds the reader's count, by their index
 * @granted: the address space that may use RDPMC for its sake
 * @first_target: the key of its first target; only ever compared
 * @first_birth: when that task started
 * @several_targets: it has been attached to another, not counting descendants
 * @samplers: per CPU, one for each PMC; NULL unless it samples
 * @sample_fields: PERF_SAMPLE_*
 * @stack_size: for PERF_SAMPLE_STACK_USER
 * @sample_size: the most that one of its samples takes
 * @logs: it samples, or has a PMC_F_LOG_* flag
 * @drops_tallies: nobody reads them; they are only there to be logged
 * @migrations: PMCs that count a task's migrations, by their index
 * @hooks: the &enum pmc_hook_bundle that it needs, as bits
 * @serial: orders the groups of a set
 * @alone: the set of just this group, made early to find out whether it fits
 * @sets: the &struct pmc_member that name it
 * @nsets: how many
 * @tallies: its &struct pmc_tally, oldest first; under tally_lock
 * @ntallies: how many
 * @owner: its file
 * @node: in pmc_groups
 * @place: in its CPU's or its box's list of groups
 * @rcu: for freeing
 * @pmcs: the leader first
 */
struct pmc_group {
	u32 id;
	u32 flags;
	u32 state;
	atomic_t status;
	unsigned int npmcs;
	int cpu;
	bool core;
	bool core_only;
	bool privileged;
	bool plugged;
	bool attached;
	struct pmc_counts __percpu *counts;
	struct llist_head visited;
	struct pmc_box *box;
	u64 bias[PMC_GROUP_MAX];

	struct pmc_page *page;
	const struct task_struct *reader;
	bool page_stale;
	u32 pinned;
	struct mm_struct *granted;
	const void *first_target;
	u64 first_birth;
	bool several_targets;

	struct pmc_sampler __percpu *samplers;
	u32 sample_fields;
	u32 stack_size;
	u32 sample_size;
	bool logs;
	bool drops_tallies;

	u32 migrations;
	u32 hooks;
	u64 serial;
	struct pmc_set *alone;
	struct list_head sets;
	unsigned int nsets;
	struct list_head tallies;
	unsigned int ntallies;
	struct pmc_owner *owner;
	struct list_head node;
	struct list_head place;
	struct rcu_head rcu;
	struct pmc pmcs[];
};

/**
 * struct pmc_use - one group in a plan
 * @group: the group
 * @counts: its counts, one load closer
 * @npmcs: its size, likewise
 * @rows: the rows that it has
 * @status: what counting under this plan does to its status
 * @rare: that is not zero, or its folds are logged
 * @source: the &enum pmc_source of each of its PMCs
 */
struct pmc_use {
	struct pmc_group *group;
	struct pmc_counts __percpu *counts;
	unsigned int npmcs;
	u32 rows;
	u32 status;
	bool rare;
	u8 source[PMC_GROUP_MAX];
};

/* The values of a core's control registers. */
struct pmc_regs {
	u64 global_ctrl;
	u64 fixed_ctrl;
	u64 select[PMC_GENERAL_MAX];
	u64 extra[PMC_NR_EXTRAS];
};

/**
 * struct pmc_plan - what a CPU does while it runs the tasks of one set
 * @end: of @uses
 * @rows: the rows that its PMCs are on
 * @sampling_rows: those that interrupt
 * @enabled_rows: @rows, and the second rows of pairs
 * @system_rows: those of system-wide groups
 * @private_rows: those whose counters get written
 * @extras: the extra registers in use, as bits
 * @period: nanoseconds between visits by the timer, or PMC_NO_PERIOD
 * @nturns: plans in the chain that starts here; more than one when time-sharing
 * @soft: some PMC counts the TSC or a software event
 * @must_stop: its rows may not run on after it
 * @retired: it has been replaced, and must leave every CPU
 * @serial: unique, unlike its address
 * @next_turn: the next of the chain, or NULL
 * @regs: the registers
 * @node: in the list of retired plans
 * @rcu: for freeing
 * @uses: the CPU's system-wide groups, then the set's groups
 *
 * It is constant once published, but for @retired.
 */
struct pmc_plan {
	const struct pmc_use *end;
	u32 rows;
	u32 sampling_rows;
	u32 enabled_rows;
	u32 system_rows;
	u32 private_rows;
	u32 extras;
	u32 period;
	unsigned int nturns;
	bool soft;
	bool must_stop;
	bool retired;
	u64 serial;
	struct pmc_plan *next_turn;
	struct pmc_regs regs;
	struct list_head node;
	struct rcu_head rcu;
	struct pmc_use uses[];
};

#define pmc_for_each_use(use, plan) \
	for (const struct pmc_use *use = (plan)->uses, *end__ = (plan)->end; use != end__; use++)

static __always_inline const struct pmc_use *pmc_plan_use(const struct pmc_plan *plan,
							  const struct pmc_group *group)
{
	pmc_for_each_use(use, plan)
		if (use->group == group)
			return use;
	return NULL;
}

/* The hooks cannot sleep, so the sets that they may need are made beforehand. */
enum pmc_derivation {
	PMC_FORKED,  /* for a child process */
	PMC_CLONED,  /* for a new thread */
	PMC_TRUSTED, /* after an exec that gains privilege */
	PMC_NR_DERIVATIONS
};

/* @group is NULL once it has left the set; @node is in group->sets. */
struct pmc_member {
	struct pmc_group __rcu *group;
	struct pmc_set *set;
	struct list_head node;
};

/**
 * struct pmc_set - the groups that count some tasks
 * @cpu_plans: for each CPU that differs from its type, else NULL
 * @type_plans: for each type of core
 * @derived: by &enum pmc_derivation; each holds a reference, unless it is this set
 * @nmembers: entries of @members, oldest group first
 * @ngroups: those still in use; under pmc_target_lock too
 * @refs: under pmc_target_lock
 * @targets: the targets that point here; under pmc_target_lock
 * @quota: that of whoever had it made
 * @charge: what it takes of that
 * @unused: in the list of sets without references; under pmc_target_lock
 * @node: in the list of all sets
 * @rcu: for freeing
 * @members: groups never join a set, but a released one leaves it
 */
struct pmc_set {
	struct pmc_plan __rcu **cpu_plans;
	struct pmc_plan __rcu *type_plans[PMC_CORE_TYPES_MAX];
	struct pmc_set *derived[PMC_NR_DERIVATIONS];
	unsigned int nmembers;
	unsigned int ngroups;
	unsigned int refs;
	struct list_head targets;
	struct pmc_quota *quota;
	size_t charge;
	struct list_head unused;
	struct list_head node;
	struct rcu_head rcu;
	struct pmc_member members[];
};

/* Needs pmc_mutex, or preemption off. */
#define pmc_dereference(p) rcu_dereference_sched_check(p, lockdep_is_held(&pmc_mutex))

#define pmc_for_each_group(g, set) for (unsigned int i__ = 0; ((g) = pmc_set_next(set, &i__));)

/**
 * struct pmc_target - a watched process, or a thread that differs from its process
 * @hash: in pmc_targets
 * @key: its signal_struct or task_struct. No reference is held: the exit hook
 *	removes the record before the address can be reused.
 * @set: what counts it. A thread's includes what counts its process.
 * @users: of a process, its threads' records and whoever is editing it
 * @process: of a thread
 * @threads: of a process, the head of the list of those; of a thread, its entry
 * @node: in set->targets
 * @rcu: for freeing
 *
 * Written under pmc_target_lock.
 */
struct pmc_target {
	struct hlist_node hash;
	const void *key;
	struct pmc_set __rcu *set;
	unsigned int users;
	struct pmc_target *process;
	struct list_head threads;
	struct list_head node;
	struct rcu_head rcu;
};

/**
 * struct pmc_sampler - where one sampling PMC stands on one CPU
 * @left: events until the next sample. It carries over from task to task.
 * @period: what the next sample stands for
 * @ran: nanoseconds of counting since the last, when sampling by frequency
 * @setting: the PMC's count that all this follows from
 * @samples: taken so far, while that is few
 * @throttled: its last record said so
 */
struct pmc_sampler {
	s64 left;
	u64 period;
	u64 ran;
	u64 setting;
	unsigned int samples;
	bool throttled;
};

/* How far a counter may be set from its overflow: between the two, and a multiple of @step. */
struct pmc_reach {
	s64 least, most, step;
};

/* A row that interrupts. @value is what its counter was set to, and @since when. */
struct pmc_armed_row {
	struct pmc_group *group;
	const struct pmc *pmc;
	struct pmc_sampler *sampler;
	local64_t *count;
	struct pmc_row hw;
	struct pmc_reach reach;
	u64 value;
	u64 since;
};

/**
 * struct pmc_cpu_sampling - a CPU's sampling, shared with its NMI
 * @armed: the rows that the NMI handler looks after. It alone touches them.
 * @ever_armed: those whose overflow bits may be set
 * @unprivileged_rows: those of the armed rows that ordinary users have
 * @short_periods: some armed row has a very short one
 * @count_nmi: some armed row counts while the handler runs
 * @strays_until: the jiffy until which an NMI without an overflow is taken for ours
 * @burst: NMIs since @burst_start
 * @unprivileged: those for @unprivileged_rows
 * @burst_start: by pmc_clock()
 * @least_cost: the nanoseconds of the cheapest of those that were timed
 * @paused_until: by pmc_clock(); zero unless throttled
 * @all_paused: privileged groups are throttled too
 * @pause_work: gets the timer started for that
 * @probe: an interrupt that is sent after each burst, to see whether any gets through
 * @rows: by their number
 */
struct pmc_cpu_sampling {
	u32 armed;
	u32 ever_armed;
	u32 unprivileged_rows;
	bool short_periods;
	bool count_nmi;
	unsigned long strays_until;
	unsigned int burst;
	unsigned int unprivileged;
	u64 burst_start;
	u64 least_cost;
	u64 paused_until;
	bool all_paused;
	struct irq_work pause_work;
	struct irq_work probe;
	struct pmc_armed_row rows[PMC_ROWS_MAX];
};

/**
 * struct pmc_cpu - one CPU
 * @task: the running task, or from the switch hook on the next
 * @set: its set
 * @per_task: even a switch within @set has work to do
 * @must_stop: the rows may not run on under a plan that has none
 * @nr: its number
 * @switches: a source of software events
 * @plan: the plan that is loaded
 * @counted: the rows of @plan that run free
 * @last: each source, when it was last read
 * @delta: how far it had moved by then
 * @faults: a source: page faults in kernel mode and in user mode
 * @migrations: a source: tasks that came here
 * @turn: which of a time-sharing chain of plans is due
 * @period: what @timer was started with; PMC_NO_PERIOD if it is idle
 * @timer: catches wraps, ends turns, and audits the registers
 * @clean_for: the ctx_id of the one address space whose work the counters hold
 * @cleared: system-wide rows that hold nothing from before they were that
 * @online: plans may be loaded
 * @perf_may_clear: perf has yet to zero the counters that it once used
 * @type: its type of core; negative until known, or if it is like no other
 * @driven: the rows that we may write; none unless the PMU is taken
 * @running: the rows that are enabled
 * @dirty: the rows that may hold a count
 * @extras_written: the extra registers that must be restored
 * @programmed: the serial of the plan whose events are in @shadow
 * @shadow: what we wrote last
 * @foreign: the bits that belong to firmware
 * @found: the registers before we took them
 * @found_counts: and the counters
 * @sampling: its sampling
 * @groups: its system-wide groups; under pmc_mutex
 * @ngroups: how many
 * @disabled: rows that PMCADMIN has disabled; under pmc_mutex
 * @callees: the CPUs that its running task is about to interrupt; preemption off
 *
 * Only the CPU itself writes the rest, with interrupts off.
 */
struct pmc_cpu {
	struct task_struct *task;
	const struct pmc_set *set;
	bool per_task;
	bool must_stop;
	unsigned int nr;
	u64 switches;
	const struct pmc_plan *plan;
	u32 counted;
	u64 last[PMC_NR_SOURCES];
	u64 delta[PMC_NR_SOURCES];
	u64 faults[2];
	atomic64_t migrations;
	unsigned int turn;
	u32 period;
	struct hrtimer timer;
	u64 clean_for;
	u32 cleared;

	bool online;
	bool perf_may_clear;
	int type;
	u32 driven;
	u32 running;
	u32 dirty;
	u32 extras_written;
	u64 programmed;
	struct pmc_regs shadow;
	struct {
		u64 global_ctrl, fixed_ctrl;
	} foreign;
	struct pmc_regs found;
	u64 found_counts[PMC_ROWS_MAX];
	struct pmc_cpu_sampling sampling;

	struct list_head groups;
	unsigned int ngroups;
	u32 disabled;
	struct cpumask callees;
};

#define pmc_for_each_visited(counts, group) \
	llist_for_each_entry(counts, READ_ONCE((group)->visited.first), node)

/* If not, all that the group has counted on @cpu is folded. Needs preemption off. */
static __always_inline bool pmc_is_loaded(const struct pmc_group *group, const struct pmc_cpu *cpu)
{
	/* Pairs with announce(). */
	return pmc_plan_use(smp_load_acquire(&cpu->plan), group);
}

static __always_inline bool pmc_is_loaded_elsewhere(const struct pmc_group *group,
						    const struct pmc_cpu *here)
{
	const struct pmc_counts *counts;

	pmc_for_each_visited(counts, group)
		if (counts->host != here && pmc_is_loaded(group, counts->host))
			return true;
	return false;
}

/* The details of a refusal. @culprits are PMCs of @group, by their index. */
struct pmc_why {
	const struct pmc_group *group;
	enum pmc_reason reason;
	u32 culprits;
};

struct pmc_stats {
	u64 ioctls;
	u64 ioctl_errors;
	u64 takeovers;
	u64 plans;
	u64 tasks_lost;
	u64 tamperings;
	u64 nmis;
	u64 stray_nmis;
	u64 records;
	u64 records_lost;
	u64 throttles;
	u64 flushes;
};

extern struct pmc_stats __percpu *pmc_stats;
#define pmc_count_stat(name) this_cpu_inc(pmc_stats->name)

/* pmc.c */
extern struct mutex pmc_mutex;
extern struct list_head pmc_groups;
extern unsigned int pmc_ngroups;
void pmc_lock(void);
void pmc_unlock(void);
void pmc_group_doom(struct pmc_group *group);
void pmc_group_evict(struct pmc_group *group);
void pmc_evict(const struct pmc_owner *owner);
void pmc_group_release(struct pmc_group *group);
void pmc_linger(void);
void pmc_idle_exit(void);

static inline void pmc_group_mark(struct pmc_group *group, u32 status)
{
	if ((atomic_read(&group->status) & status) != status)
		atomic_or(status, &group->status);
}

/* The first group of @set from *@index on, or NULL. */
static inline struct pmc_group *pmc_set_next(const struct pmc_set *set, unsigned int *index)
{
	struct pmc_group *group = NULL;

	while (!group && *index < set->nmembers)
		group = pmc_dereference(set->members[(*index)++].group);
	return group;
}

/* count.c */
void pmc_group_call(struct pmc_group *group, smp_call_func_t func);
void pmc_group_start_on_exec(struct pmc_group *group);
void pmc_group_stop(struct pmc_group *group);

/* read.c */
void pmc_group_sum(const struct pmc_group *group, unsigned int first, unsigned int n, u64 *values);

/* rdpmc.c */
extern unsigned int pmc_rdpmc_for_all;
void pmc_rdpmc_init(void);
void pmc_rdpmc_exit(void);
void pmc_rdpmc_flush_perf(void);
void pmc_rdpmc_forget_setting(void);
int pmc_rdpmc_grant(struct pmc_group *group);
void pmc_rdpmc_revoke(struct pmc_group *group);

static inline bool pmc_may_rdpmc(const struct mm_struct *mm)
{
	return mm && (atomic_read(&mm->context.perf_rdpmc_allowed) | READ_ONCE(pmc_rdpmc_for_all));
}

/* tally.c */
struct pmc_tally *pmc_tally_find(const struct pmc_group *group, const struct task_struct *task);
void pmc_tally_add(struct pmc_tally *tally, const struct pmc_use *use, const u64 *delta);
void pmc_tally_add_one(struct pmc_tally *tally, unsigned int index);
int pmc_tally_check(const struct pmc_group *group, const struct task_struct *task);
int pmc_tally_attach(struct pmc_group *group, struct task_struct *task, bool thread);
void pmc_tally_fork(struct pmc_group *group, struct task_struct *child);
void pmc_tally_rename(struct task_struct *task, const char *comm);
void pmc_tally_exit(struct task_struct *task);
void pmc_tally_release(struct pmc_group *group);

/* plan.c */
struct pmc_plan *pmc_plan_make(const struct pmc_set *set, int cpu, unsigned int type, gfp_t gfp,
			       struct pmc_why *why);
int pmc_plan_check(const struct pmc_set *set, int cpu, unsigned int type, struct pmc_why *why);
size_t pmc_plan_bytes(const struct pmc_plan *plan);
bool pmc_plan_is_per_cpu(unsigned int cpu);
void pmc_plan_retire(struct pmc_plan *plan);
void pmc_sync_cpu(unsigned int cpu);
void pmc_sync(void);

/* set.c */
extern struct pmc_set *pmc_empty_set;
int pmc_set_init(void);
void pmc_set_exit(void);
bool pmc_set_has(const struct pmc_set *set, const struct pmc_group *group);
struct pmc_set *pmc_set_edit(struct pmc_set *set, struct pmc_group *group, bool add,
			     struct pmc_why *why);
void pmc_set_get(struct pmc_set *set);
void pmc_set_put(struct pmc_set *set);
void pmc_set_reap(void);
int pmc_set_add_group(struct pmc_group *group, struct pmc_why *why);
void pmc_set_remove_group(struct pmc_group *group);
int pmc_set_replan_group(struct pmc_group *group, struct pmc_why *why);
int pmc_set_replan_cpus(const struct cpumask *cpus, struct pmc_why *why);
void pmc_set_forget_targets(void);

static inline const struct pmc_plan *pmc_set_plan(const struct pmc_set *set, unsigned int cpu,
						  int type)
{
	const struct pmc_plan *own = pmc_dereference(set->cpu_plans[cpu]);

	return own ?: pmc_dereference(set->type_plans[max(type, 0)]);
}

/* target.c */
#define PMC_HASH_BITS 12
extern struct hlist_head pmc_targets[1 << PMC_HASH_BITS];
extern raw_spinlock_t pmc_target_lock;
extern unsigned int pmc_ntargets;
int pmc_target_edit(struct task_struct *task, bool thread, struct task_struct *except,
		    struct pmc_group *group, bool add, struct pmc_why *why);
void pmc_target_forget(struct pmc_set *set, bool all);
void pmc_target_fork(struct task_struct *child, bool thread);
void pmc_target_distrust(void);
void pmc_target_exit(void);

static __always_inline struct pmc_target *pmc_target_find(const void *key)
{
	struct pmc_target *target;

	hlist_for_each_entry_rcu(target, &pmc_targets[hash_ptr(key, PMC_HASH_BITS)], hash)
		if (target->key == key)
			return target;
	return NULL;
}

/* What counts @task. Needs preemption off. */
static __always_inline struct pmc_set *pmc_set_of(const struct task_struct *task)
{
	const struct pmc_target *target = pmc_target_find(task->signal);

	if (!target || READ_ONCE(task->exit_state))
		return pmc_empty_set;
	if (READ_ONCE(target->users))
		target = pmc_target_find(task) ?: target;
	return rcu_dereference_sched(target->set);
}

/* task.c */
int pmc_attach_caller(struct pmc_group *group, struct pmc_why *why);
int pmc_exempt_caller(struct pmc_group *group);
bool pmc_counts_task(const struct pmc_group *group, const struct task_struct *task);

/* hooks.c */
extern unsigned int pmc_nhooks;
int pmc_hooks_init(void);
int pmc_hooks_get(u32 bundles);
bool pmc_hooks_put(u32 bundles);
void pmc_hooks_trim(void);

/* quota.c */
struct pmc_quota *pmc_quota_of(kuid_t uid);
struct pmc_quota *pmc_quota_of_current(void);
bool pmc_quota_charge(struct pmc_quota *quota, enum pmc_resource resource, u64 amount,
		      bool privileged);
void pmc_quota_uncharge(struct pmc_quota *quota, enum pmc_resource resource, u64 amount);
void pmc_quota_exit(void);

/* reserve.c */
#define PMC_RESERVE_OBJECT_SIZE 512
#define PMC_RESERVE_SHARE	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 768 : 48)
int pmc_reserve_init(void);
void pmc_reserve_exit(void);
void *pmc_alloc_atomic(size_t size, bool privileged);

/* switch.c; all need interrupts off */
void pmc_switch_hook(void *unused, bool preempt, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state);
void pmc_switch_reload(void *unused);
void pmc_switch_update(void *unused);
void pmc_switch_audit(void *unused);
void pmc_switch_count_migration(struct pmc_group *group, struct task_struct *task);
void pmc_switch_start_timer(struct pmc_cpu *cpu, u32 period);
void pmc_switch_init(struct pmc_cpu *cpu);

/* sample.c */
void pmc_sample_enter(struct pmc_cpu *cpu, const struct pmc_plan *plan);
void pmc_sample_leave(struct pmc_cpu *cpu, const struct pmc_plan *plan);
int pmc_sample_hook(void);
void pmc_sample_unhook(void);
void pmc_sample_init(struct pmc_cpu *cpu);

/* period.c */
int pmc_period_set(struct pmc *pmc, u64 *count, bool frequency);
void pmc_period_resume(struct pmc_sampler *sampler, const struct pmc *pmc, bool frequency);
void pmc_period_adapt(struct pmc_sampler *sampler, const struct pmc *pmc);
void pmc_period_shorten(struct pmc_sampler *sampler, const struct pmc *pmc);
struct pmc_reach pmc_period_reach(const struct pmc *pmc, const struct pmc_row *row);

/* cpu.c */
extern struct pmc_cpu __percpu *pmc_cpus;
extern u32 pmc_firmware_rows;
int pmc_cpu_init(void);
void pmc_cpu_exit(void);
void pmc_cpu_take_all(void);
void pmc_cpu_give_all(void);

/* A CPU of unknown type is planned for as the first. */
static inline unsigned int pmc_cpu_type(unsigned int cpu)
{
	return max(READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->type), 0);
}

/* claim.c */
int pmc_claim_init(void);
void pmc_claim_exit(void);
int pmc_claim_get(struct pmc_why *why);
bool pmc_claim_put(void);
void pmc_claim_trim(void);
bool pmc_claim_is_held(void);
bool pmc_claim_kernel_holds(void);

/* watchdog.c */
int pmc_watchdog_pause(void);
void pmc_watchdog_note(void);
void pmc_watchdog_resume(void);
bool pmc_watchdog_is_paused(void);

/* errata.c */
int pmc_errata_get(struct pmc_group *group, struct pmc_why *why);
void pmc_errata_put(struct pmc_group *group);
u32 pmc_errata_barred_rows(unsigned int cpu);

/* box.c */
int pmc_box_add(struct pmc_group *group, struct pmc_why *why);
void pmc_box_remove(struct pmc_group *group);
void pmc_box_update(struct pmc_group *group);
bool pmc_box_peek(const struct pmc_group *group, size_t first, size_t n, u64 *values);
bool pmc_box_has_cpu(const struct pmc_box *box, unsigned int cpu);
void pmc_box_cpu_up(void);
void pmc_box_cpu_down(void);
int pmc_box_disable(const struct pmc_unit *unit, unsigned int cpu, u32 rows, bool disable);
void pmc_box_describe(const struct pmc_unit *unit, unsigned int cpu, u32 *disabled, u32 *foreign);
void pmc_box_exit(void);

/* worker.c */
extern struct workqueue_struct *pmc_locking_wq; /* for work that takes pmc_mutex */
extern struct workqueue_struct *pmc_urgent_wq;	/* for work that its holder may wait for */
int pmc_in_worker(int (*func)(void *arg), void *arg);
int pmc_worker_init(void);
void pmc_worker_exit(void);

/* threads.c */
typedef void (*pmc_cpu_func_t)(void);
void pmc_on_cpus(const struct cpumask *cpus, pmc_cpu_func_t func);
int pmc_threads_init(void);
void pmc_threads_exit(void);

/* procfs.c */
int pmc_procfs_init(void);
void pmc_procfs_exit(void);
struct file *pmc_procfs_open(const char *path, int flags);

#endif
