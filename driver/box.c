// SPDX-License-Identifier: GPL-2.0-only
/*
 * Boxes: the instances of a shared unit, one for each package or cache. Any CPU
 * of the box can reach its registers, so none has to stay online.
 *
 * The kernel's uncore drivers reserve nothing. We keep off the rows that they
 * have enabled, and spoil a count whose row they take.
 *
 * pmc_mutex serializes who is in a box. box_lock covers the rest, for the fast
 * ops and for hotplug.
 */
#include "driver.h"

#include <linux/cpu.h>
#include <linux/workqueue.h>

#define BOX_ROWS    (PMC_GENERAL_MAX + 1)
#define FOLD_PERIOD HZ
#define TURN_PERIOD msecs_to_jiffies(10)

/**
 * struct pmc_box - one instance of a unit; it stays until the module goes
 * @unit: its kind
 * @domain: which of them
 * @node: in the list of boxes
 * @groups: those in it
 * @ngroups: how many
 * @disabled: by PMCADMIN
 * @foreign: the rows that somebody else had enabled when we last looked
 * @wanted: the selects that its groups need; zero for a free row
 * @written: the selects that we have put in the registers
 * @last: each counter, when it was last read
 * @clock: that time
 * @global: the global control, as last written or read
 * @found_global: what somebody else last put there
 * @asleep: none of its CPUs is online, so its registers may be lost
 * @work: catches wraps, and ends turns
 */
struct pmc_box {
	const struct pmc_unit *unit;
	u32 domain;
	struct list_head node;
	struct list_head groups;
	unsigned int ngroups;
	u32 disabled;
	u32 foreign;
	u64 wanted[BOX_ROWS];
	u64 written[BOX_ROWS];
	u64 last[BOX_ROWS];
	u64 clock;
	u64 global;
	u64 found_global;
	bool asleep;
	struct delayed_work work;
};

/* Rows for all of a box's groups, on their way to it. It is too large for the stack. */
static struct {
	struct pmc_seat seats[PMC_CPU_GROUPS_MAX * PMC_GROUP_MAX];
	unsigned int nseats;
	struct pmc_group *groups[PMC_CPU_GROUPS_MAX];
	unsigned int ngroups;
} layout;

static LIST_HEAD(boxes);
static DEFINE_RAW_SPINLOCK(box_lock);

static u64 enable_bit(unsigned int row)
{
	return row < PMC_GENERAL_MAX ? PMC_SELECT_ENABLE : BIT(0);
}

static u32 rows_in(const u64 *selects)
{
	u32 rows = 0;

	for (unsigned int row = 0; row < BOX_ROWS; row++)
		if (selects[row])
			rows |= BIT(row);
	return rows;
}

bool pmc_box_has_cpu(const struct pmc_box *box, unsigned int cpu)
{
	return box->unit->domain(cpu) == box->domain;
}

/* An online CPU of the box other than @except, or nr_cpu_ids. Needs preemption off. */
static unsigned int find_cpu(const struct pmc_box *box, int except)
{
	unsigned int cpu;

	for_each_cpu_wrap(cpu, cpu_online_mask, smp_processor_id())
		if (cpu != except && READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->online) &&
		    pmc_box_has_cpu(box, cpu))
			return cpu;
	return nr_cpu_ids;
}

/* What @row has counted since the last fold. Returns false if it is no longer ours. */
static __always_inline bool read_row(const struct pmc_box *box, size_t row, u64 *delta)
{
	const struct pmc_row *hw = box->unit->row + row;

	*delta = (pmc_rdmsr(hw->counter_msr) - box->last[row]) & hw->mask;
	return pmc_rdmsr(hw->select_msr) == box->written[row] && *delta <= hw->mask >> 1;
}

static __always_inline u64 read_global(const struct pmc_box *box)
{
	return box->unit->global_ctrl_msr ? pmc_rdmsr(box->unit->global_ctrl_msr) : box->global;
}

/* Returns the rows that are no longer ours, or were stopped. */
static u32 read_rows(struct pmc_box *box, u64 *delta)
{
	u32 ours = rows_in(box->written), lost = 0;
	u64 global;

	pmc_for_each_bit(row, ours) {
		if (!read_row(box, row, &delta[row])) {
			lost |= BIT(row);
			box->written[row] = 0;
			box->wanted[row] = 0;
		}
		box->last[row] += delta[row];
	}

	/* The kernel's driver stops every row to start one, and then sets all the bits. */
	global = ours ? read_global(box) : box->global;
	if (global == box->global)
		return lost;
	box->global = global;
	box->found_global = global;
	return ours;
}

/* A box group keeps its counts with the CPU that it was allocated for. */
static struct pmc_counts *counts_of(const struct pmc_group *group)
{
	return per_cpu_ptr(group->counts, group->cpu);
}

static void fold_group(struct pmc_group *group, const u64 *delta, u64 elapsed, u32 lost)
{
	struct pmc_counts *counts = counts_of(group);

	if (counts->counting)
		local64_add(elapsed, &counts->enabled);
	if (group->pmcs[0].source == PMC_NO_ROW) {
		if (counts->counting) {
			local64_add(elapsed, &counts->waiting);
			pmc_group_mark(group, PMC_STATUS_ESTIMATED);
		}
	} else {
		for (unsigned int i = 0; i < group->npmcs; i++) {
			if (lost & BIT(group->pmcs[i].source))
				pmc_group_mark(group, PMC_STATUS_SPOILED);
			if (counts->counting)
				local64_add(delta[group->pmcs[i].source], &counts->values[i]);
		}
	}
	counts->counting = READ_ONCE(group->state) == PMC_STATE_RUNNING;
}

/* This and what follows run on a CPU of the box, unless it is asleep, under box_lock. */
static void fold(struct pmc_box *box)
{
	u64 delta[BOX_ROWS] = {}, now = ktime_get_mono_fast_ns();
	u32 lost = box->asleep ? 0 : read_rows(box, delta);
	struct pmc_group *group;

	if (lost)
		pmc_count_stat(tamperings);
	list_for_each_entry(group, &box->groups, place)
		fold_group(group, delta, box->asleep ? 0 : now - box->clock, lost);
	box->clock = now;
}

static void program_global(struct pmc_box *box, u32 before, u32 after)
{
	u32 msr = box->unit->global_ctrl_msr;
	u64 global = pmc_global_bits(after);

	if (!before) {
		box->global = pmc_rdmsr(msr);
		box->found_global = box->global;
	}
	/* Only our own bits, so that the kernel's driver shows; but once here, it needs its own. */
	if (!after || box->foreign)
		global |= box->found_global;
	if (global != box->global)
		pmc_wrmsr(msr, global);
	box->global = global;
}

static void program(struct pmc_box *box, const u64 *selects)
{
	const struct pmc_unit *unit = box->unit;
	u32 before = rows_in(box->written), after = rows_in(selects);

	pmc_for_each_bit(row, before | after) {
		if (box->written[row] == selects[row])
			continue;
		box->written[row] = selects[row];
		pmc_wrmsr(unit->row[row].select_msr, selects[row]);
		box->last[row] = pmc_rdmsr(unit->row[row].counter_msr);
	}
	if (unit->global_ctrl_msr && (before || after))
		program_global(box, before, after);
}

static void survey(struct pmc_box *box)
{
	fold(box);
	box->foreign = 0;
	pmc_for_each_bit(row, box->asleep ? 0 : box->unit->rows & ~rows_in(box->written))
		if (pmc_rdmsr(box->unit->row[row].select_msr) & enable_bit(row))
			box->foreign |= BIT(row);
}

static void apply_layout(struct pmc_box *box)
{
	const struct pmc_seat *seat = layout.seats;
	struct pmc_group *group;

	fold(box);
	memset(box->wanted, 0, sizeof(box->wanted));
	list_for_each_entry(group, &box->groups, place)
		group->pmcs[0].source = PMC_NO_ROW;
	for (unsigned int g = 0; g < layout.ngroups; g++) {
		for (unsigned int i = 0; i < layout.groups[g]->npmcs; i++, seat++) {
			layout.groups[g]->pmcs[i].source = seat->row;
			box->wanted[seat->row] = seat->need->select | enable_bit(seat->row);
		}
	}
	if (!box->asleep)
		program(box, box->wanted);
}

struct call {
	struct pmc_box *box;
	void (*func)(struct pmc_box *box);
	bool done;
};

static void run_call(void *info)
{
	struct call *call = info;
	unsigned long flags;

	raw_spin_lock_irqsave(&box_lock, flags);
	call->done = call->box->asleep || pmc_box_has_cpu(call->box, smp_processor_id());
	if (call->done)
		call->func(call->box);
	raw_spin_unlock_irqrestore(&box_lock, flags);
}

/* The loop goes round again only if the box's first CPU comes, or its last goes, just then. */
static void call_in_box(struct pmc_box *box, void (*func)(struct pmc_box *box))
{
	struct call call = { box, func };

	preempt_disable();
	run_call(&call);
	while (!call.done) {
		unsigned int cpu = find_cpu(box, -1);

		if (cpu < nr_cpu_ids)
			smp_call_function_single(cpu, run_call, &call, true);
		else
			run_call(&call);
	}
	preempt_enable();
}

void pmc_box_update(struct pmc_group *group)
{
	call_in_box(group->box, fold);
}

/*
 * A plain read of a group that just counts in this CPU's box, which spares the clock
 * and every other row. Returns false if it takes a fold. Needs preemption off.
 */
bool pmc_box_peek(const struct pmc_group *group, size_t first, size_t n, u64 *values)
{
	const struct pmc *pmc = group->pmcs + first, *end = pmc + n;
	struct pmc_counts *counts = counts_of(group);
	local64_t *folded = counts->values + first;
	const u64 *bias = group->bias + first;
	const struct pmc_box *box = group->box;
	int cpu = smp_processor_id();
	u64 delta;

	if (group->cpu != cpu && !pmc_box_has_cpu(box, cpu))
		return false;
	raw_spin_lock_irq(&box_lock);
	if (counts->counting && READ_ONCE(group->state) == PMC_STATE_RUNNING &&
	    group->pmcs[0].source != PMC_NO_ROW && read_global(box) == box->global)
		for (; pmc != end && read_row(box, pmc->source, &delta); pmc++)
			*values++ = delta + local64_read(folded++) + READ_ONCE(*bias++);
	raw_spin_unlock_irq(&box_lock);
	return pmc == end;
}

static bool seat(struct pmc_group *group, u32 usable)
{
	unsigned int first = layout.nseats;

	for (unsigned int i = 0; i < group->npmcs; i++) {
		u8 row = group->pmcs[0].source == PMC_NO_ROW ? PMC_NO_ROW : group->pmcs[i].source;

		layout.seats[layout.nseats++] = (struct pmc_seat){ &group->pmcs[i].needs[0], row };
	}
	if (pmc_rows_place(layout.seats, layout.nseats, usable) == PMC_FITS) {
		layout.groups[layout.ngroups++] = group;
		return true;
	}
	layout.nseats = first;
	return false;
}

static void unseat(void)
{
	layout.nseats -= layout.groups[--layout.ngroups]->npmcs;
}

/* Lays out the groups that never wait, and as many of the others as fit. Each must fit alone. */
static bool solve(struct pmc_box *box, u32 usable)
{
	struct pmc_group *group;

	lockdep_assert_held(&pmc_mutex);
	layout.nseats = 0;
	layout.ngroups = 0;
	list_for_each_entry(group, &box->groups, place)
		if (!(group->flags & PMC_F_MULTIPLEX) && !seat(group, usable))
			return false;
	list_for_each_entry(group, &box->groups, place) {
		if (!(group->flags & PMC_F_MULTIPLEX))
			continue;
		if (!seat(group, usable))
			return false;
		unseat();
	}
	list_for_each_entry(group, &box->groups, place)
		if (group->flags & PMC_F_MULTIPLEX && !seat(group, usable))
			break;
	return true;
}

static int arrange(struct pmc_box *box)
{
	u32 usable = box->unit->rows & ~box->disabled;

	call_in_box(box, survey);
	if (!solve(box, usable & ~box->foreign))
		return solve(box, usable) ? -EBUSY : -ENOSPC;
	call_in_box(box, apply_layout);
	if (box->ngroups)
		mod_delayed_work(pmc_locking_wq, &box->work,
				 layout.ngroups < box->ngroups ? TURN_PERIOD : FOLD_PERIOD);
	return 0;
}

static void tick(struct work_struct *work)
{
	struct pmc_box *box = container_of(work, struct pmc_box, work.work);

	pmc_lock();
	if (box->ngroups) {
		raw_spin_lock_irq(&box_lock);
		list_rotate_left(&box->groups);
		raw_spin_unlock_irq(&box_lock);
		if (arrange(box))
			queue_delayed_work(pmc_locking_wq, &box->work, FOLD_PERIOD);
	}
	pmc_unlock();
}

/* Needs cpus_read_lock(), so that a new box starts awake. */
static struct pmc_box *get_box(const struct pmc_unit *unit, unsigned int cpu)
{
	struct pmc_box *box;

	lockdep_assert_held(&pmc_mutex);
	if (!cpu_online(cpu))
		return ERR_PTR(-ENXIO);
	list_for_each_entry(box, &boxes, node)
		if (box->unit == unit && pmc_box_has_cpu(box, cpu))
			return box;

	box = kzalloc(sizeof(*box), GFP_KERNEL);
	if (!box)
		return ERR_PTR(-ENOMEM);
	box->unit = unit;
	box->domain = unit->domain(cpu);
	INIT_LIST_HEAD(&box->groups);
	INIT_DELAYED_WORK(&box->work, tick);
	raw_spin_lock_irq(&box_lock);
	list_add(&box->node, &boxes);
	raw_spin_unlock_irq(&box_lock);
	return box;
}

static struct pmc_box *box_of(const struct pmc_unit *unit, unsigned int cpu)
{
	struct pmc_box *box;

	cpus_read_lock();
	box = get_box(unit, cpu);
	cpus_read_unlock();
	return box;
}

static void set_member(struct pmc_group *group, bool member)
{
	raw_spin_lock_irq(&box_lock);
	if (member)
		list_add_tail(&group->place, &group->box->groups);
	else
		list_del(&group->place);
	raw_spin_unlock_irq(&box_lock);
	group->box->ngroups += member ? 1 : -1;
}

int pmc_box_add(struct pmc_group *group, struct pmc_why *why)
{
	struct pmc_box *box = box_of(group->pmcs[0].class->unit, group->cpu);
	int err = -EBUSY;

	if (IS_ERR(box))
		return PTR_ERR(box);
	if (box->ngroups == PMC_CPU_GROUPS_MAX)
		return -EMFILE;
	group->box = box;
	group->pmcs[0].source = PMC_NO_ROW;
	counts_of(group)->host = per_cpu_ptr(pmc_cpus, group->cpu);
	llist_add(&counts_of(group)->node, &group->visited);

	/* A driver that has a row also turns the global control off and on, under our counts. */
	call_in_box(box, survey);
	if (!box->foreign || !box->unit->global_ctrl_msr) {
		set_member(group, true);
		err = arrange(box);
		if (!err)
			return 0;
		set_member(group, false);
	}
	why->culprits = GENMASK(group->npmcs - 1, 0);
	if (err == -EBUSY)
		why->reason = PMC_REASON_UNCORE_DRIVER;
	else if (box->ngroups)
		why->reason = PMC_REASON_OTHER_PMCS;
	return err;
}

void pmc_box_remove(struct pmc_group *group)
{
	set_member(group, false);
	/* If the rest no longer fits for foreign rows, the next tick tries again. */
	arrange(group->box);
}

int pmc_box_disable(const struct pmc_unit *unit, unsigned int cpu, u32 rows, bool disable)
{
	struct pmc_box *box = box_of(unit, cpu);
	u32 before;

	if (IS_ERR(box))
		return PTR_ERR(box);
	before = box->disabled;
	box->disabled = disable ? before | rows : before & ~rows;
	if (!arrange(box) || !disable)
		return 0;
	box->disabled = before;
	return -EBUSY;
}

void pmc_box_describe(const struct pmc_unit *unit, unsigned int cpu, u32 *disabled, u32 *foreign)
{
	struct pmc_box *box = box_of(unit, cpu);

	if (IS_ERR(box))
		return;
	call_in_box(box, survey);
	*disabled = box->disabled;
	*foreign = box->foreign;
}

/* These two run on the CPU, with interrupts off. */
void pmc_box_cpu_up(void)
{
	struct pmc_box *box;

	raw_spin_lock(&box_lock);
	list_for_each_entry(box, &boxes, node) {
		if (box->asleep && pmc_box_has_cpu(box, smp_processor_id())) {
			fold(box);
			box->asleep = false;
			program(box, box->wanted);
		}
	}
	raw_spin_unlock(&box_lock);
}

void pmc_box_cpu_down(void)
{
	static const u64 nothing[BOX_ROWS];
	unsigned int cpu = smp_processor_id();
	struct pmc_box *box;

	raw_spin_lock(&box_lock);
	list_for_each_entry(box, &boxes, node) {
		if (pmc_box_has_cpu(box, cpu) && find_cpu(box, cpu) >= nr_cpu_ids) {
			fold(box);
			program(box, nothing);
			box->asleep = true;
		}
	}
	raw_spin_unlock(&box_lock);
}

void pmc_box_exit(void)
{
	struct pmc_box *box, *next;
	LIST_HEAD(gone);

	raw_spin_lock_irq(&box_lock);
	list_splice_init(&boxes, &gone);
	raw_spin_unlock_irq(&box_lock);
	list_for_each_entry_safe(box, next, &gone, node) {
		cancel_delayed_work_sync(&box->work);
		kfree(box);
	}
}
