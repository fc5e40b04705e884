// SPDX-License-Identifier: GPL-2.0-only
/* Turns a sample's addresses into frames, and judges whether they reach the program's entry. */
#include "tasks.h"

/* Where the driver, and perf_event one sooner, stop following frame pointers. */
#define CHAIN_DEPTH_LIMIT 127

static const struct frame *unmapped_frame(void)
{
	static const struct frame *frame;

	if (!frame)
		frame = module_frame(module_named(UNKNOWN), 0);
	return frame;
}

static const struct frame *kernel_frame(const struct tasks *tasks, uint64_t address)
{
	const struct mapping *map = space_find(tasks->kernel, address);

	return map ? module_frame(map->module, address) :
		     module_frame(module_named("[unmapped kernel]"), 0);
}

static const struct frame *user_frame(struct process *process, uint64_t address)
{
	const struct mapping *map = space_find(process->space, address);

	if (!map)
		return unmapped_frame();
	if (map->module)
		return module_frame(map->module, address - map->start + map->offset);
	if (!process->jit)
		process->jit = module_of_jit(process->pid);
	return module_frame(process->jit, address);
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
