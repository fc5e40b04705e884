// SPDX-License-Identifier: GPL-2.0-only
/* Each core counter counts what docs/lab.md says, and nothing that it is not wired to. */
#include <stddef.h>

#include "../truth.h"
#include "support/hardware.h"

#define MSR_OFFCORE0 0x1a6

/* An event that every counter of every CPU can count. */
#define PLAIN_EVENT 0x41c5

static int perfmon_version(void)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(0xa, 0, eax, ebx, ecx, edx);
	return eax & 0xff;
}

static void test_general_counters(void)
{
	bool all = true;

	for (int i = 0; i < pmu.counters; i++)
		all &= is_near(count_spin(i, 0xc0), SPIN);
	check("every counter counts instructions", all);
	check_near("cycles", count_spin(0, pmu.amd ? 0x76 : 0x3c), lab_cycles(SPIN));
	/* 7 * 0xc5 + 0x41 leaves 86 */
	check_near("a synthetic event", count_spin(0, PLAIN_EVENT), SPIN / 89);
	check_near("cmask", count_spin(0, PLAIN_EVENT | 2 << 24), SPIN / 14);
	check_near("edge", count_spin(0, PLAIN_EVENT | BIT(18)), SPIN / 21);
	check_near("inv", count_spin(0, PLAIN_EVENT | BIT(23)), SPIN / 35);
	if (pmu.amd && !cpu_is("k8"))
		check("HostOnly counts nothing without SVM", !count_spin(0, 0xc0 | BIT(41)));
}

/* i386's C library makes its system calls with a prefixed branch. */
static void test_unusual_branches(void)
{
	unsigned long turns = SPIN / 2;

	reset_counters();
	start_counter(0, pmu.amd ? 0xc2 : 0xc4);
	__asm__ volatile("test %0, %0; 1: .byte 0x65; jmp 2f; 2: loopne 1b" : "+c"(turns) : : "cc");
	check_near("prefixed branches and LOOPNE", stop_counter(0), SPIN);
}

static void test_fixed_counters(void)
{
	const uint64_t expected[] = { SPIN, 2 * SPIN, 3 * SPIN / 2, 12 * SPIN };

	for (int i = 0; i < 4; i++) {
		if (!(pmu.fixed & BIT(i)))
			continue;
		wrmsr(MSR_FIXED0 + i, 0);
		wrmsr(global_control_msr(), rdmsr(global_control_msr()) | BIT(32 + i));
		wrmsr(MSR_FIXED_CONTROL, 2 << 4 * i);
		spin();
		wrmsr(MSR_FIXED_CONTROL, 0);
		check_near("a fixed counter", rdmsr(MSR_FIXED0 + i), expected[i] % BIT(pmu.width));
	}
}

static void test_constraints(void)
{
	static const struct {
		const char *cpu;
		uint64_t event;
		unsigned int counters;
	} samples[] = {
		{ "coreduo", 0x0012, 0x02 },   { "core2", 0x01cb, 0x01 },
		{ "nehalem", 0x0f40, 0x03 },   { "westmere", 0x01b3, 0x01 },
		{ "haswell", 0x0148, 0x04 },   { "haswell", 0x0248, 0x0f },
		{ "skylake", 0x01c0, 0x02 },   { "alderlake", 0x3f24, 0x0f },
		{ "bulldozer", 0x012e, 0x09 }, { "bulldozer", 0x0010, 0x38 },
		{ "bulldozer", 0x0076, 0x07 }, { "bulldozer", 0x01e0, 0x00 },
	};

	for (size_t i = 0; i < sizeof(samples) / sizeof(samples[0]); i++) {
		unsigned int counting = 0;

		if (!cpu_is(samples[i].cpu))
			continue;
		for (int counter = 0; counter < pmu.counters; counter++)
			counting |= count_spin(counter, samples[i].event) ? BIT(counter) : 0;
		check("a constrained event counts only on its counters",
		      counting == samples[i].counters);
	}
}

static void test_offcore(void)
{
	uint64_t event = cpu_is("alderlake") ? 0x012a : 0x01b7;

	wrmsr(MSR_OFFCORE0, 0x0701);
	check_near("an offcore mask", count_spin(0, event), lab_synthetic(event, 0x0701, SPIN));
	wrmsr(MSR_OFFCORE0, 0);
	check("an empty offcore mask counts nothing", !count_spin(0, event));
	check("an offcore mask has reserved bits", !try_wrmsr(MSR_OFFCORE0, BIT(40)));
	check("Nehalem has no second mask", try_wrmsr(MSR_OFFCORE0 + 1, 0) == !cpu_is("nehalem"));
}

static void test_wrap(void)
{
	reset_counters();
	if (pmu.version >= 2)
		wrmsr(status_clear_msr(), BIT(0));
	start_counter(0, 0xc0);
	wrmsr(counter_msr(0), BIT(pmu.width) - SPIN / 2);
	spin();
	check_near("a counter wraps at its width", stop_counter(0), SPIN / 2);
	if (pmu.version >= 2) {
		check("and sets its status bit", rdmsr(status_msr()) & BIT(0));
		wrmsr(status_clear_msr(), BIT(0));
		check("until that is cleared", !(rdmsr(status_msr()) & BIT(0)));
	}
	if (pmu.width != 48)
		return;
	start_counter(1, LAB_FAST_EVENT);
	for (int i = 0; i < 9; i++)
		spin();
	check_near("the fast event wraps 48 bits", stop_counter(1) / LAB_FAST_RATE,
		   9 * SPIN - BIT(24));
}

int main(void)
{
	begin_tests();
	if (!pmu.amd)
		check("CPUID has the version", perfmon_version() == pmu.version);
	if (!pmu.counters)
		end_tests();
	test_general_counters();
	test_unusual_branches();
	test_fixed_counters();
	test_constraints();
	if (!pmu.amd && pmu.version >= 3 && !cpu_is("atom"))
		test_offcore();
	test_wrap();
	end_tests();
}
