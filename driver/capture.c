// SPDX-License-Identifier: GPL-2.0-only
/* Writing a sample, in the NMI. Nothing can come in between, so it is built in the ring. */
#include "log.h"

#include <asm/cpu_entry_area.h>
#include <asm/unwind.h>

#define PLAIN_FIELDS \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)
#define LARGE_FIELDS (PERF_SAMPLE_CALLCHAIN | PMC_SAMPLE_USER_STATE)

/* The count, a marker for each ring, and the frames. */
#define CALLCHAIN_WORDS (3 + PMC_CALLCHAIN_MAX)

/* In the order of PERF_REG_X86_*. */
static const u16 register_offsets[] = {
	offsetof(struct pt_regs, ax),  offsetof(struct pt_regs, bx),
	offsetof(struct pt_regs, cx),  offsetof(struct pt_regs, dx),
	offsetof(struct pt_regs, si),  offsetof(struct pt_regs, di),
	offsetof(struct pt_regs, bp),  offsetof(struct pt_regs, sp),
	offsetof(struct pt_regs, ip),  offsetof(struct pt_regs, flags),
	offsetof(struct pt_regs, cs),  offsetof(struct pt_regs, ss),
#ifdef CONFIG_X86_64
	offsetof(struct pt_regs, r8),  offsetof(struct pt_regs, r9),
	offsetof(struct pt_regs, r10), offsetof(struct pt_regs, r11),
	offsetof(struct pt_regs, r12), offsetof(struct pt_regs, r13),
	offsetof(struct pt_regs, r14), offsetof(struct pt_regs, r15),
#endif
};

#define REGISTER_CS 10
#define REGISTER_SS 11

int pmc_capture_configure(struct pmc_group *group, u32 fields, u32 stack_size)
{
	size_t words;

	if (fields & ~(PERF_SAMPLE_IDENTIFIER | PLAIN_FIELDS | LARGE_FIELDS))
		return -EOPNOTSUPP;
	if (!(fields & PERF_SAMPLE_STACK_USER) != !stack_size || stack_size % sizeof(u64) ||
	    stack_size > PMC_STACK_MAX)
		return -EINVAL;
	fields = fields ?: PLAIN_FIELDS;
	if (group->flags & PMC_F_CALLCHAIN)
		fields |= PERF_SAMPLE_CALLCHAIN;

	words = 2 + hweight32(fields & PLAIN_FIELDS);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		words += CALLCHAIN_WORDS;
	if (fields & PERF_SAMPLE_REGS_USER)
		words += 1 + ARRAY_SIZE(register_offsets);
	if (fields & PERF_SAMPLE_STACK_USER)
		words += 2;
	group->sample_fields = fields;
	group->stack_size = stack_size;
	group->sample_size = words * sizeof(u64) + stack_size;
	return 0;
}

/*
 * On i386, an NMI that finds the CPU on the entry stack runs on top of the task's saved
 * registers. They hold kernel data from then until the entry code has copied new ones.
 */
static bool is_between_stacks(struct pt_regs *regs)
{
	return IS_ENABLED(CONFIG_X86_32) && !user_mode(regs) &&
	       (regs->sp == (unsigned long)task_pt_regs(current) ||
		regs->sp - (unsigned long)cpu_entry_stack(smp_processor_id()) <=
			sizeof(struct entry_stack));
}

static bool has_user_state(struct pt_regs *regs)
{
	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER)) &&
	       !is_between_stacks(regs);
}

/* NULL if there are none, or if the entry code is still saving them among its own values. */
static struct pt_regs *user_registers(struct pt_regs *regs)
{
	struct pt_regs *saved = task_pt_regs(current);

	if (user_mode(regs))
		return regs;
	if (!has_user_state(regs) || regs->sp - (unsigned long)saved - 1 < sizeof(*saved))
		return NULL;
	return user_mode(saved) ? saved : NULL;
}

/* Where the task entered the kernel. That slot never holds anything else. */
static unsigned long last_user_ip(struct pt_regs *regs)
{
	unsigned long ip = has_user_state(regs) ? task_pt_regs(current)->ip : 0;

	return ip < TASK_SIZE_MAX ? ip : 0;
}

static u64 *walk_kernel(u64 *to, const u64 *end, struct pt_regs *regs)
{
	struct unwind_state state;

	*to++ = regs->ip;
	for (unwind_start(&state, current, regs, NULL); to < end && !unwind_done(&state);
	     unwind_next_frame(&state)) {
		*to = unwind_get_return_address(&state);
		if (!*to)
			break;
		to++;
	}
	return to;
}

/* Reads a frame's two words, of @size bytes each. Page faults are disabled. */
static __always_inline bool read_frame(unsigned long *frame, u64 *ip, size_t size)
{
	const void __user *words = (const void __user *)*frame;

	/* Code without frame pointers leaves small numbers here, and a fault is dear. */
	if (*frame < PAGE_SIZE || *frame % size || !user_read_access_begin(words, 2 * size))
		return false;
	if (size == sizeof(u32)) {
		unsafe_get_user(*frame, (const u32 __user *)words, fault);
		unsafe_get_user(*ip, (const u32 __user *)words + 1, fault);
	} else {
		unsafe_get_user(*frame, (const unsigned long __user *)words, fault);
		unsafe_get_user(*ip, (const unsigned long __user *)words + 1, fault);
	}
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	return false;
}

static u64 *walk_user(u64 *to, const u64 *end, struct pt_regs *regs, bool interrupted)
{
	unsigned long frame = regs->bp;
	u8 probe;

	/* In the kernel, the CPU may be between address spaces. Only this function can tell. */
	if (!interrupted && copy_from_user_nmi(&probe, (const void __user *)regs->sp, 1))
		return to;
	pagefault_disable();
	if (user_64bit_mode(regs))
		while (to < end && read_frame(&frame, to, sizeof(u64)))
			to++;
	else
		while (to < end && read_frame(&frame, to, sizeof(u32)))
			to++;
	pagefault_enable();
	return to;
}

static u64 *put_callchain(u64 *count, struct pt_regs *regs, bool in_kernel, bool with_user)
{
	struct pt_regs *user = user_registers(regs);
	u64 *to = count + 1, *end = to + PMC_CALLCHAIN_MAX;

	if (in_kernel) {
		*to++ = PERF_CONTEXT_KERNEL;
		to = walk_kernel(to, ++end, regs);
	}
	if (with_user && to < end && (user || has_user_state(regs))) {
		*to++ = PERF_CONTEXT_USER;
		*to++ = user ? user->ip : last_user_ip(regs);
		if (user)
			to = walk_user(to, ++end, user, user == regs);
	}
	*count = to - count - 1;
	return to;
}

static u64 *put_registers(u64 *to, struct pt_regs *regs)
{
	if (!regs) {
		*to++ = PERF_SAMPLE_REGS_ABI_NONE;
		return to;
	}
	*to++ = user_64bit_mode(regs) ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
	for (unsigned int i = 0; i < ARRAY_SIZE(register_offsets); i++)
		to[i] = *(const unsigned long *)((const void *)regs + register_offsets[i]);
	to[REGISTER_CS] = (u16)regs->cs;
	to[REGISTER_SS] = (u16)regs->ss;
	return to + ARRAY_SIZE(register_offsets);
}

static u64 *put_stack(u64 *to, struct pt_regs *regs, u32 size)
{
	if (!regs || regs->sp >= TASK_SIZE_MAX)
		size = 0;
	if (size) {
		size = min_t(unsigned long, size, TASK_SIZE_MAX - regs->sp);
		size -= copy_from_user_nmi(to + 1, (const void __user *)regs->sp, size);
		size = round_down(size, sizeof(u64));
	}
	*to++ = size;
	if (!size)
		return to;
	to += size / sizeof(u64);
	*to++ = size;
	return to;
}

static u64 *put_stacks(u64 *to, const struct pmc_group *group, struct pt_regs *regs, bool in_kernel)
{
	if (group->sample_fields & PERF_SAMPLE_CALLCHAIN)
		to = put_callchain(to, regs, in_kernel, !group->stack_size);
	if (group->sample_fields & PERF_SAMPLE_REGS_USER)
		to = put_registers(to, user_registers(regs));
	if (group->sample_fields & PERF_SAMPLE_STACK_USER)
		to = put_stack(to, user_registers(regs), group->stack_size);
	return to;
}

/* Between the switch hook and the switch, the stacks are still another task's. */
static u64 *put_no_stack(u64 *to, u32 fields, struct pt_regs *regs)
{
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		*to++ = 2;
		*to++ = PERF_CONTEXT_KERNEL;
		*to++ = regs->ip;
	}
	if (fields & PERF_SAMPLE_REGS_USER)
		to = put_registers(to, NULL);
	return fields & PERF_SAMPLE_STACK_USER ? put_stack(to, NULL, 0) : to;
}

static noinline u64 *put_large(u64 *to, const struct pmc_group *group, struct pt_regs *regs,
			       bool in_kernel)
{
	if (in_kernel && pmc_counted_task(group) != current)
		return put_no_stack(to, group->sample_fields, regs);
	return put_stacks(to, group, regs, in_kernel);
}

/* Returns its size. */
static __always_inline u32 put_sample(u64 *start, const struct pmc_log *log,
				      const struct pmc_armed_row *row, u64 weight, u64 time,
				      struct pt_regs *regs)
{
	/* The NMI for a user-mode event may come in the kernel, which must stay unseen. */
	bool in_kernel = unlikely(!user_mode(regs)) && row->pmc->rings & PMC_CAP_SYSTEM;
	struct task_struct *task = in_kernel ? pmc_counted_task(row->group) : current;
	u32 fields = row->group->sample_fields, size;
	u64 *to = start + 1;

	*to++ = row->pmc->log_id;
	if (fields & PERF_SAMPLE_IP)
		*to++ = in_kernel || user_mode(regs) ? regs->ip : last_user_ip(regs);
	if (fields & PERF_SAMPLE_TID)
		*to++ = pmc_log_pid(log, task, PIDTYPE_TGID) |
			(u64)pmc_log_pid(log, task, PIDTYPE_PID) << 32;
	if (fields & PERF_SAMPLE_TIME)
		*to++ = time;
	if (fields & PERF_SAMPLE_CPU)
		*to++ = smp_processor_id();
	if (fields & PERF_SAMPLE_PERIOD)
		*to++ = weight;
	if (fields & LARGE_FIELDS)
		to = put_large(to, row->group, regs, in_kernel);

	size = (to - start) * sizeof(u64);
	*(struct perf_event_header *)start = (struct perf_event_header){
		PERF_RECORD_SAMPLE, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		size
	};
	return size;
}

void pmc_capture(const struct pmc_armed_row *row, u64 weight, struct pt_regs *regs)
{
	u64 time = row->group->sample_fields & PERF_SAMPLE_TIME ? ktime_get_mono_fast_ns() : 0;
	struct pmc_log *log = pmc_log_of(row->group->owner);
	struct pmc_ring *ring;
	u64 *start;
	u32 next;

	if (unlikely(!log))
		return pmc_group_mark(row->group, PMC_STATUS_PARTIAL);
	ring = this_cpu_ptr(log->rings);
	next = local_read(&ring->next);
	/* The last eighth is for the records without which samples have no names. */
	start = pmc_ring_room(ring, next, row->group->sample_size, ring->size - ring->size / 8);
	if (unlikely(!start))
		return pmc_ring_count_lost(log);

	next += put_sample(start, log, row, weight, time, regs);
	local_set(&ring->next, next);
	pmc_count_stat(records);
	/* Otherwise the writer that we have interrupted does it. */
	if (likely(!ring->depth))
		pmc_ring_publish(log, ring, next);
}
