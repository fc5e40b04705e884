// SPDX-License-Identifier: GPL-2.0-only
/* Turns a sample's addresses into frames, and judges whether they reach the program's entry. */
#include "tasks.h"

/* Where the driver, and perf_event one sooner, stop following frame pointers. */
#define CHAIN_DEPTH_LIMIT 127

#define RECENT_BITS 14

/* Most addresses come again and again. One that is here needs no search for mapping or symbol. */
static struct recent_frame {
	uint64_t address;
	uint64_t space; /* its serial */
	const struct frame *frame;
} recent_frames[1 << RECENT_BITS];

static const struct frame *unmapped_frame(void)
{
	static const struct frame *frame;

	if (!frame)
		frame = module_frame(module_named(UNKNOWN), 0);
	return frame;
}

static struct recent_frame *recent_slot(const struct space *space, uint64_t address)
{
	return &recent_frames[(address + (space->serial << 20)) * 0x9e3779b97f4a7c15 >>
			      (64 - RECENT_BITS)];
}

static const struct frame *recall(const struct space *space, uint64_t address)
{
	const struct recent_frame *slot = recent_slot(space, address);

	return slot->address == address && slot->space == space->serial ? slot->frame : NULL;
}

static const struct frame *remember(const struct space *space, uint64_t address,
				    const struct frame *frame)
{
	*recent_slot(space, address) = (struct recent_frame){ address, space->serial, frame };
	return frame;
}

static const struct frame *find_kernel_frame(const struct space *kernel, uint64_t address)
{
	const struct mapping *map = space_find(kernel, address);

	if (map && kallsyms_is_pending())
		return module_frame(module_named("[kernel, loading names]"), 0);
	if (!map)
		return remember(kernel, address,
				module_frame(module_named("[unmapped kernel]"), 0));
	return remember(kernel, address, module_frame(map->module, address));
}

static const struct frame *kernel_frame(const struct tasks *tasks, uint64_t address)
{
	return recall(tasks->kernel, address) ?: find_kernel_frame(tasks->kernel, address);
}

static const struct frame *find_user_frame(struct process *process, uint64_t address)
{
	const struct mapping *map = space_find(process->space, address);

	if (!map)
		return unmapped_frame();
	if (map->module)
		return remember(process->space, address,
				module_frame(map->module, address - map->start + map->offset));
	/* Not remembered: processes that share a space have their own maps, and those change. */
	if (!process->jit)
		process->jit = module_of_jit(process->pid);
	return module_frame(process->jit, address);
}

static const struct frame *user_frame(struct process *process, uint64_t address)
{
	return recall(process->space, address) ?: find_user_frame(process, address);
}

/* A return address may be in the next line, or the next function; the byte before is the call. */
static uint64_t place_in_chain(const struct pmclog_ev_callchain *sample, uint32_t i)
{
	return sample->pl_pc[i] - (i != 0 && i != sample->pl_nkernel);
}

/* A stripped C library has no name for the function that calls main() or a thread's. */
static bool is_called_by_libc(const struct frame *const *frames, int depth)
{
	const struct module *outermost = frames[depth - 1]->function->module;

	return depth > 1 && frames[depth - 1]->is_nameless &&
	       g_str_has_prefix(outermost->name, "libc.so") &&
	       frames[depth - 2]->function->module != outermost;
}

static bool reaches_entry(const struct frame *const *frames, int depth)
{
	for (int i = depth; i--;)
		if (frames[i]->is_entry)
			return true;
	return false;
}

static int resolve_user(struct process *process, const struct pmclog_ev_callchain *sample,
			const struct frame **frames, enum stack_fault *fault)
{
	uint64_t addresses[PMC_CALLCHAIN_DEPTH_MAX];
	int count = 0, depth;
	bool unwound;

	if (sample->pl_stack)
		count = unwind(process->space, sample, addresses, fault);
	unwound = count > 0;
	for (uint32_t i = sample->pl_nkernel; !unwound && i < sample->pl_npc; i++)
		addresses[count++] = place_in_chain(sample, i);
	for (depth = 0; depth < count; depth++)
		frames[depth] = user_frame(process, addresses[depth]);

	/* A chain that goes astray ends in words that are no addresses of code. */
	while (depth > 1 && frames[depth - 1] == unmapped_frame())
		depth--;
	if (!depth || reaches_entry(frames, depth))
		*fault = STACK_WHOLE;
	else if (unwound && !*fault && frames[count - 1] == unmapped_frame())
		*fault = STACK_NO_UNWIND_TABLES;
	else if (!unwound && depth + sample->pl_nkernel >= CHAIN_DEPTH_LIMIT)
		*fault = STACK_TOO_DEEP;
	else if (!unwound && !is_called_by_libc(frames, depth))
		*fault = STACK_NO_FRAME_POINTERS;
	return depth;
}

/* The usual case, in which two or three frames at the outer end show that a chain is whole. */
static bool chain_ends_at_entry(struct process *process, const struct pmclog_ev_callchain *sample)
{
	for (uint32_t i = sample->pl_npc; i-- > sample->pl_nkernel;)
		if (user_frame(process, place_in_chain(sample, i))->is_entry)
			return true;
	return false;
}

void stack_resolve_leaf(struct tasks *tasks, struct process *process,
			const struct pmclog_ev_callchain *sample, const struct frame **frames,
			enum stack_fault *fault)
{
	if (sample->pl_stack || (sample->pl_cpuflags & PMC_CC_F_GUEST) ||
	    !chain_ends_at_entry(process, sample)) {
		stack_resolve(tasks, process, sample, frames, fault);
		return;
	}
	*fault = STACK_WHOLE;
	frames[0] = sample->pl_nkernel ? kernel_frame(tasks, sample->pl_pc[0]) :
					 user_frame(process, sample->pl_pc[0]);
}

int stack_resolve(struct tasks *tasks, struct process *process,
		  const struct pmclog_ev_callchain *sample, const struct frame **frames,
		  enum stack_fault *fault)
{
	uint32_t depth = 0;

	*fault = STACK_WHOLE;
	if (sample->pl_cpuflags & PMC_CC_F_GUEST)
		frames[depth++] = module_frame(module_named("[guest]"), 0);
	for (; depth < sample->pl_nkernel; depth++)
		frames[depth] = kernel_frame(tasks, place_in_chain(sample, depth));
	depth += resolve_user(process, sample, frames + depth, fault);
	if (!(sample->pl_cpuflags & PMC_CC_F_CHAIN))
		*fault = STACK_WHOLE;
	return depth;
}
