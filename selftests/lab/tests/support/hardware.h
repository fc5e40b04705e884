/* SPDX-License-Identifier: GPL-2.0-only */
/* The lab's PMU through /dev/cpu/N/msr, with no driver in between. */
#ifndef LAB_HARDWARE_H
#define LAB_HARDWARE_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n) (1ULL << (n))

#define SELECT_USR    BIT(16)
#define SELECT_ENABLE BIT(22)

#define MSR_FIXED0	  0x309
#define MSR_FIXED_CONTROL 0x38d

/* The length of spin(). */
#define SPIN 2000000

/* What each CPU is meant to have, stated apart from the plugin's own table. */
struct expected_pmu {
	const char *name;
	bool amd;
	int version, counters, width;
	unsigned int fixed; /* a bit each */
};

/* That of CPU 0, reshaped by the plugin's options. */
extern struct expected_pmu pmu;

/* Starts the TAP, moves to CPU 0 and takes the PMU from the watchdog. */
void begin_tests(void);
_Noreturn void end_tests(void);

void check(const char *name, bool passed);
/* These allow for the instructions around spin(). */
bool is_near(uint64_t actual, uint64_t expected);
void check_near(const char *name, uint64_t actual, uint64_t expected);

bool cpu_is(const char *name);
uint64_t plugin_option(const char *name, uint64_t otherwise);
/* The number in a file of that CPU's folder in sysfs, such as topology/core_id. */
int cpu_attribute(int cpu, const char *file);
int last_cpu(void);
void move_to(int cpu);
void spin(void);

/* These act on the CPU last moved to. The first two are false on a fault. */
bool try_rdmsr(uint32_t msr, uint64_t *value);
bool try_wrmsr(uint32_t msr, uint64_t value);
uint64_t rdmsr(uint32_t msr);
void wrmsr(uint32_t msr, uint64_t value);

uint32_t select_msr(int counter);
uint32_t counter_msr(int counter);
uint32_t global_control_msr(void);
uint32_t status_msr(void);
uint32_t status_clear_msr(void);

/* Zeroes a general counter and lets it count user mode. */
void start_counter(int counter, uint64_t event);
uint64_t stop_counter(int counter);
/* Nehalem's workaround, where it is needed. */
void reset_counters(void);
/* What the counter sees of one spin(). */
uint64_t count_spin(int counter, uint64_t event);

#endif
