/* SPDX-License-Identifier: GPL-2.0-only */
/* What the plugin calls in QEMU 7.2. Debian ships no header for any of it. */
#ifndef LAB_QEMU_H
#define LAB_QEMU_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

/* The plugin API. */
enum { QEMU_NO_REGS, QEMU_READS_REGS, QEMU_WRITES_REGS };

typedef void qemu_hook(unsigned int cpu, void *data);
typedef void qemu_translator(u64 id, void *block);

extern int qemu_plugin_version;

int qemu_plugin_install(u64 id, void *info, int argc, char **argv);
void qemu_plugin_register_vcpu_tb_trans_cb(u64 id, qemu_translator *translator);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, qemu_hook *hook, int regs, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, qemu_hook *hook, int regs, void *data);
size_t qemu_plugin_tb_n_insns(void *block);
u64 qemu_plugin_tb_vaddr(void *block);
void *qemu_plugin_tb_get_insn(void *block, size_t index);
const u8 *qemu_plugin_insn_data(void *insn);
size_t qemu_plugin_insn_size(void *insn);
u64 qemu_plugin_insn_vaddr(void *insn);

/* Internals, visible because Debian builds QEMU with loadable modules. */
#define QEMU_INTERRUPT_NMI 0x200

void *qemu_get_cpu(int index);
int x86_cpu_gdb_read_register(void *cpu, GByteArray *bytes, int number);
int x86_cpu_gdb_write_register(void *cpu, void *bytes, int number);
bool cpu_restore_state(void *cpu, uintptr_t host_pc);
_Noreturn void cpu_loop_exit_noexc(void *cpu);
_Noreturn void raise_exception_err_ra(void *env, int vector, int error, uintptr_t host_pc);
void cpu_x86_cpuid(void *env, u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
void cpu_physical_memory_rw(u64 address, void *bytes, u64 size, bool write);
int cpu_memory_rw_debug(void *cpu, u64 address, void *bytes, size_t size, bool write);
void qemu_register_reset(void (*handler)(void *), void *data);
void tb_flush(void *cpu);
void cpu_interrupt(void *cpu, int mask);
void qemu_mutex_lock_iothread_impl(const char *file, int line);
void qemu_mutex_unlock_iothread(void);

#endif
