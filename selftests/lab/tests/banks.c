// SPDX-License-Identifier: GPL-2.0-only
/* A shared counter belongs to the CPUs of its package or cache, and to no others. */
#include "support/hardware.h"

#define MSR_UNCORE_CONTROL  0x391
#define MSR_UNCORE_COUNTER0 0x3b0
#define MSR_UNCORE_SELECT0  0x3c0
#define MSR_L3		    0xc0010230
#define MSR_DF		    0xc0010240

#define PACKAGE	 "topology/physical_package_id"
#define L3_CACHE "cache/index3/shared_cpu_list"

/* Once in four instructions. */
#define EVENT (0x0e | SELECT_ENABLE)

/* The lab knows nothing of Linux's topology, so that is an independent answer. */
static void test_sharing(const char *domain, uint32_t select, uint32_t counter, uint64_t event)
{
	bool registers = true, counts = true;

	for (int cpu = 0; cpu <= last_cpu(); cpu++) {
		bool shares = cpu_attribute(cpu, domain) == cpu_attribute(0, domain);

		move_to(0);
		wrmsr(counter, 0);
		wrmsr(select, event);
		move_to(cpu);
		registers &= (rdmsr(select) == event) == shares;
		/* Long, as the kernel's work counts too. */
		for (int i = 0; i < 20; i++)
			spin();
		move_to(0);
		wrmsr(select, 0);
		counts &= (rdmsr(counter) >= 20 * SPIN / 4) == shares;
	}
	check("only the CPUs that share a bank see its registers", registers);
	check("and add to its counts", counts);
}

static void test_uncore(void)
{
	wrmsr(MSR_UNCORE_CONTROL, BIT(0));
	test_sharing(PACKAGE, MSR_UNCORE_SELECT0, MSR_UNCORE_COUNTER0, EVENT);
	wrmsr(MSR_UNCORE_CONTROL, 0);
	check("the uncore has no ring filter", !try_wrmsr(MSR_UNCORE_SELECT0, SELECT_USR));
}

static void test_zen(void)
{
	uint64_t everything = cpu_is("zen2") ? 0xff0f000000000000 : 0x0300c00000000000;
	int df_counters = cpu_is("zen2") ? 4 : 16;

	test_sharing(PACKAGE, MSR_DF, MSR_DF + 1, EVENT);
	test_sharing(L3_CACHE, MSR_L3, MSR_L3 + 1, EVENT | everything);
	check("the DF has its number of counters", try_wrmsr(MSR_DF + 2 * df_counters - 1, 0) &&
							   !try_wrmsr(MSR_DF + 2 * df_counters, 0));
	wrmsr(MSR_L3 + 1, 0);
	wrmsr(MSR_L3, EVENT);
	spin();
	wrmsr(MSR_L3, 0);
	check("an L3 counter with no thread counts nothing", !rdmsr(MSR_L3 + 1));
}

int main(void)
{
	bool uncore = cpu_is("nehalem") || cpu_is("westmere");
	bool zen = cpu_is("zen2") || cpu_is("zen4");

	begin_tests();
	check("only Nehalem and Westmere have an uncore",
	      try_wrmsr(MSR_UNCORE_SELECT0, 0) == uncore);
	check("only Zen has L3 counters", try_wrmsr(MSR_L3, 0) == zen);
	if (uncore)
		test_uncore();
	if (zen)
		test_zen();
	end_tests();
}
