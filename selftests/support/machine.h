/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine under test: its PMU, its registers and its other users. */
#ifndef SUPPORT_MACHINE_H
#define SUPPORT_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/pmc.h>

/* Zero in the lab. Silicon miscounts a little at each interrupt, fault and system call. */
uint64_t tolerance(uint64_t count);

/* NULL if the driver does not offer the class. */
const struct pmc_classinfo *class_info(enum pmc_class class_id);

bool is_amd(void);
bool has_pmu(void);

/* The PMC_ROW_* bits that every type of core has. */
uint32_t common_rows(void);
int general_rows(void);
int fixed_rows(void);

/* Whether this process may run on CPUs 0 and 1, which are those that the tests use. */
bool has_two_cpus(void);
void pin_to_cpu(int cpu);

/* The number or the Y/N in a file of procfs or sysfs, or -1 if there is no such file. */
long read_setting(const char *path);
void write_setting(const char *path, long value);

#define WATCHDOG_SETTING "/proc/sys/kernel/nmi_watchdog"
#define RDPMC_SETTING	 "/sys/bus/event_source/devices/cpu/rdpmc"
#define MINCOUNT_SETTING "/sys/module/pmc/parameters/mincount"
#define PAUSE_SETTING	 "/sys/module/pmc/parameters/pause_watchdog"
#define SYSPMCS_SETTING	 "/sys/module/pmc/parameters/unprivileged_syspmcs"

/* A perf_event that counts the caller's instructions, or a negative error number. */
int open_perf_event(void);

/* Zero if perf_event can have the PMU just now, else its error number. */
int try_perf_event(void);

bool can_read_msrs(void);
uint64_t read_msr(int cpu, uint32_t msr);

/* Only for the lab: a write taints the kernel. */
void write_msr(int cpu, uint32_t msr, uint64_t value);

uint32_t select_msr(int general_row);
uint32_t counter_msr(int general_row);
uint32_t global_control_msr(void);

#define RDPMC_FIXED(row) (1U << 30 | (row))

static inline uint64_t rdpmc(uint32_t index)
{
	uint32_t low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
	return (uint64_t)high << 32 | low;
}

/* Whether RDPMC raises a signal in the calling thread. */
bool rdpmc_faults(void);

#endif
