// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the instructions and branches that the guest runs: kernel code a run at a time, user
 * code exactly, so that an instruction that restarts (a page fault, a REP prefix) counts once.
 */
#include <string.h>

#include "pmu.h"

#define I386_KERNEL_START   0xc0000000
#define I386_FIRMWARE_START 0xff000000
#define I386_KERNEL_CS	    0x60

/* A hook's argument: a user instruction's address, or the length of a run, above these bits. */
enum { TAG_BRANCH = 1, TAG_JUMPS_TO_ITSELF = 2, TAG_SHIFT = 2 };

static bool is_kernel_address(u64 address)
{
	return machine.i386 ? address >= I386_KERNEL_START : address >> 63;
}

static inline void count(struct vcpu *v, enum ring in, u64 instructions, bool branch)
{
	if (v->clock >= v->deadline)
		counters_update(v);
	v->retired[in][INSTRUCTIONS] += instructions;
	v->retired[in][BRANCHES] += branch;
	v->clock += instructions;
}

/*
 * The user address in the interrupt frame that the CPU has just pushed, or 0. An NMI can come
 * before a fault handler's first instruction, which makes two frames. The stack starts aligned
 * and a frame has five words, so setting one bit skips an error code.
 */
static u64 interrupted_address_64(struct vcpu *v)
{
	struct {
		u64 ip, cs, flags, sp;
	} frame = { .sp = guest_register(v, RSP) };

	for (int i = 0; i < 2 && !(frame.cs & 3); i++)
		if (!is_kernel_address(frame.sp) ||
		    !guest_read(v, frame.sp | 8, &frame, sizeof(frame)))
			return 0;
	return frame.ip;
}

/* Here an NMI in kernel mode stays on the stack, and pushes only three words. */
static u64 interrupted_address_32(struct vcpu *v)
{
	u64 sp = guest_register(v, RSP);
	struct {
		u32 ip, cs, flags;
	} frame;

	if (guest_read(v, sp, &frame, sizeof(frame)) && (u16)frame.cs == I386_KERNEL_CS)
		sp += sizeof(frame);
	return guest_read(v, sp | 4, &frame, sizeof(frame)) ? frame.ip : 0;
}

/* If the kernel will return to the last user instruction, that one has not retired. */
static void on_kernel_block(unsigned int cpu, void *unused)
{
	struct vcpu *v = &vcpus[cpu];
	u64 tag = v->last_user_tag, resumes;

	if (!tag)
		return;
	v->last_user_tag = 0;
	resumes = machine.i386 ? interrupted_address_32(v) : interrupted_address_64(v);
	if (resumes == tag >> TAG_SHIFT && !(tag & TAG_JUMPS_TO_ITSELF)) {
		v->retired[USER][INSTRUCTIONS]--;
		v->retired[USER][BRANCHES] -= tag & TAG_BRANCH;
	}
}

static void on_kernel_run(unsigned int cpu, void *data)
{
	u64 tag = (uintptr_t)data;

	count(&vcpus[cpu], KERNEL, tag >> TAG_SHIFT, tag & TAG_BRANCH);
}

static void on_user_instruction(unsigned int cpu, void *data)
{
	struct vcpu *v = &vcpus[cpu];
	u64 tag = (uintptr_t)data;

	if ((tag & TAG_BRANCH) || v->last_user_tag != tag)
		count(v, USER, 1, tag & TAG_BRANCH);
	v->last_user_tag = tag;
}

static bool is_prefix(u8 byte)
{
	static const u8 legacy[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3 };

	return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

static bool is_branch(const u8 *code, size_t size)
{
	/* RET, the LOOPs, JRCXZ, CALL and JMP */
	static const u8 opcodes[] = { 0xc2, 0xc3, 0xe0, 0xe1, 0xe2, 0xe3, 0xe8, 0xe9, 0xeb };

	while (size > 1 && is_prefix(*code)) {
		code++;
		size--;
	}
	if (size > 1 && code[0] == 0x0f) /* Jcc rel32 */
		return (code[1] & 0xf0) == 0x80;
	if (size > 1 && code[0] == 0xff) /* indirect CALL and JMP */
		return in_range(code[1] >> 3 & 7, 2, 4);
	if (size > 1 && (code[0] & 0xf0) == 0x70) /* Jcc rel8 */
		return true;
	return size && memchr(opcodes, code[0], sizeof(opcodes));
}

static bool is_rep_string(const u8 *code, size_t size)
{
	return in_range(size, 2, 2) && (code[0] & 0xfe) == 0xf2 && (code[size - 1] & 0xf0) == 0xa0;
}

static void add_hook(void *insn, qemu_hook *hook, int regs, uintptr_t data)
{
	qemu_plugin_register_vcpu_insn_exec_cb(insn, hook, regs, (void *)data);
}

static void instrument_user(void *insn)
{
	const u8 *code = qemu_plugin_insn_data(insn);
	size_t size = qemu_plugin_insn_size(insn);
	u64 pc = qemu_plugin_insn_vaddr(insn), tag = pc << TAG_SHIFT;
	qemu_hook *trap = trap_for(code, size, false);

	if (is_branch(code, size))
		tag |= TAG_BRANCH | (size == 2 && code[1] == 0xfe ? TAG_JUMPS_TO_ITSELF : 0);
	add_hook(insn, on_user_instruction, QEMU_NO_REGS, tag);
	if (trap)
		add_hook(insn, trap, QEMU_WRITES_REGS, pc);
}

static void instrument_kernel(void *block, size_t length)
{
	u64 run = 0;

	qemu_plugin_register_vcpu_tb_exec_cb(block, on_kernel_block, QEMU_READS_REGS, NULL);
	for (size_t i = 0; i < length; i++) {
		void *insn = qemu_plugin_tb_get_insn(block, i);
		const u8 *code = qemu_plugin_insn_data(insn);
		size_t size = qemu_plugin_insn_size(insn);
		qemu_hook *trap = trap_for(code, size, true);

		/* Each further turn of a REP instruction is a block of its own. */
		if (length == 1 && is_rep_string(code, size))
			return;
		run++;
		if (trap || i == length - 1) {
			add_hook(insn, on_kernel_run, QEMU_NO_REGS,
				 run << TAG_SHIFT | is_branch(code, size));
			run = 0;
		}
		if (trap)
			add_hook(insn, trap, QEMU_WRITES_REGS, qemu_plugin_insn_vaddr(insn));
	}
}

void on_translate(u64 id, void *block)
{
	u64 address = qemu_plugin_tb_vaddr(block);
	size_t length = qemu_plugin_tb_n_insns(block);
	static bool booted;

	/* The firmware and the decompressor run at full speed. */
	if (machine.i386 && address >= I386_FIRMWARE_START)
		return;
	if (is_kernel_address(address)) {
		booted = true;
		instrument_kernel(block, length);
	} else if (booted) {
		for (size_t i = 0; i < length; i++)
			instrument_user(qemu_plugin_tb_get_insn(block, i));
	}
}
