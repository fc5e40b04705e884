// SPDX-License-Identifier: GPL-2.0-only
/* Has libdw unwind a sample's copy of the user stack. */
#include <string.h>

#include <asm/perf_regs.h>

#include "tasks.h"

/* The most that a function's epilogue pops, in bytes. */
#define POPPED_MAX 64

struct unwinder {
	Dwfl *dwfl; /* NULL if libdw cannot work with the process's files */
	const struct pmclog_ev_callchain *sample;
	uint64_t *addresses;
	int count;
	bool ran_off; /* the last step needed more of the stack than was copied */
};

static bool get_register(const struct pmclog_ev_callchain *sample, int number, uint64_t *value)
{
	uint64_t bit = 1ULL << number;

	if (!(sample->pl_regs_mask & bit))
		return false;
	*value = sample->pl_regs[__builtin_popcountll(sample->pl_regs_mask & (bit - 1))];
	if (sample->pl_cpuflags & PMC_CC_F_REGS_32)
		*value &= UINT32_MAX;
	return true;
}

static bool read_stack(Dwfl *dwfl G_GNUC_UNUSED, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
	struct unwinder *u = data;
	const struct pmclog_ev_callchain *sample = u->sample;
	size_t size = sample->pl_cpuflags & PMC_CC_F_REGS_32 ? sizeof(uint32_t) : sizeof(uint64_t);
	uint64_t top = 0;

	get_register(sample, PERF_REG_X86_SP, &top);
	/*
	 * In an epilogue the tables still place registers in slots that were popped, and so
	 * not copied. Of those the callers need only the frame pointer, which is back already.
	 */
	if (address < top)
		return u->count == 1 && top - address <= POPPED_MAX &&
		       get_register(sample, PERF_REG_X86_BP, word);
	if (sample->pl_stack_size < size || address - top > sample->pl_stack_size - size) {
		u->ran_off = true;
		return false;
	}
	*word = 0;
	memcpy(word, (const char *)sample->pl_stack + (address - top), size);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
	/* In the order of their DWARF numbers. */
	static const int registers_64[] = {
		PERF_REG_X86_AX,  PERF_REG_X86_DX,  PERF_REG_X86_CX,  PERF_REG_X86_BX,
		PERF_REG_X86_SI,  PERF_REG_X86_DI,  PERF_REG_X86_BP,  PERF_REG_X86_SP,
		PERF_REG_X86_R8,  PERF_REG_X86_R9,  PERF_REG_X86_R10, PERF_REG_X86_R11,
		PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
		PERF_REG_X86_IP,
	};
	static const int registers_32[] = {
		PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX, PERF_REG_X86_BX, PERF_REG_X86_SP,
		PERF_REG_X86_BP, PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_IP,
	};
	const struct pmclog_ev_callchain *sample = ((struct unwinder *)data)->sample;
	bool narrow = sample->pl_cpuflags & PMC_CC_F_REGS_32;
	int count = narrow ? ARRAY_SIZE(registers_32) : ARRAY_SIZE(registers_64);
	uint64_t value;

	for (int i = 0; i < count; i++)
		if (get_register(sample, narrow ? registers_32[i] : registers_64[i], &value) &&
		    !dwfl_thread_state_registers(thread, i, 1, &value))
			return false;
	return true;
}

static pid_t only_thread(Dwfl *dwfl G_GNUC_UNUSED, void *data, void **thread_data)
{
	if (*thread_data)
		return 0;
	*thread_data = data;
	return 1;
}

static struct unwinder *unwinder_new(const struct space *space)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = only_thread,
		.memory_read = read_stack,
		.set_initial_registers = set_registers,
	};
	struct unwinder *u = g_new0(struct unwinder, 1);
	Elf *any = NULL;
	uint64_t bias;

	u->dwfl = binary_begin_unwinding();
	for (size_t i = 0; i < space->mappings->len; i++) {
		const struct mapping *map = &g_array_index(space->mappings, struct mapping, i);
		Elf *elf = map->module ? module_elf(map->module) : NULL;

		if (elf && binary_bias(elf, map, &bias) &&
		    binary_report(u->dwfl, map->module, bias))
			any = elf;
	}
	dwfl_report_end(u->dwfl, NULL, NULL);
	if (!any || !dwfl_attach_state(u->dwfl, any, 1, &callbacks, u))
		g_clear_pointer(&u->dwfl, dwfl_end);
	return u;
}

void unwinder_free(struct unwinder *u)
{
	if (u)
		dwfl_end(u->dwfl);
	g_free(u);
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
	struct unwinder *u = data;
	bool interrupted = true;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, NULL))
		return DWARF_CB_ABORT;
	u->addresses[u->count++] = pc;
	u->ran_off = false;
	/* Asking this takes the next step. */
	if (u->count > 1 && dwfl_frame_pc(frame, &pc, &interrupted) && !interrupted)
		u->addresses[u->count - 1]--;
	return u->count < PMC_CALLCHAIN_DEPTH_MAX ? DWARF_CB_OK : DWARF_CB_ABORT;
}

int unwind(struct space *space, const struct pmclog_ev_callchain *sample, uint64_t *addresses,
	   enum stack_fault *fault)
{
	struct unwinder *u;
	uint64_t top;
	int result;

	if (!get_register(sample, PERF_REG_X86_SP, &top) ||
	    !get_register(sample, PERF_REG_X86_IP, &addresses[0]))
		return 0;
	if (!space->unwinder)
		space->unwinder = unwinder_new(space);
	u = space->unwinder;
	*u = (struct unwinder){ .dwfl = u->dwfl, .sample = sample, .addresses = addresses };
	result = u->dwfl ? dwfl_getthread_frames(u->dwfl, 1, add_frame, u) : -1;

	if (u->count == PMC_CALLCHAIN_DEPTH_MAX)
		*fault = STACK_TOO_DEEP;
	else if (u->ran_off)
		*fault = STACK_COPY_TOO_SMALL;
	else
		*fault = result ? STACK_NO_UNWIND_TABLES : STACK_WHOLE;
	return MAX(u->count, 1);
}
