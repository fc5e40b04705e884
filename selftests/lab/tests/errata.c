// SPDX-License-Identifier: GPL-2.0-only
/* Each erratum spoils a count on its CPUs and on no other, and its workaround cures it. */
#include "../truth.h"
#include "support/hardware.h"

#define MSR_TSX_FORCE_ABORT 0x10f
#define AMD_MERGE	    0xf000000ff

static void test_one_enable_bit(void)
{
	reset_counters();
	start_counter(1, 0xc0);
	wrmsr(select_msr(0), 0);
	spin();
	check("only Core Duo's counter 1 needs the enable bit of counter 0",
	      (stop_counter(1) < SPIN) == cpu_is("coreduo"));
}

static void test_reset(void)
{
	bool affected = cpu_is("nehalem") || cpu_is("westmere");

	count_spin(0, 0xc5);
	start_counter(0, 0xc0);
	spin();
	check_near("only Nehalem and Westmere miscount a second event", stop_counter(0),
		   affected ? lab_cycles(SPIN) : SPIN);
}

static void test_sibling_leak(void)
{
	const uint64_t event = 0x81d0;

	/* This one counts event 0, which never happens. */
	move_to(1);
	start_counter(2, 0);
	move_to(0);
	count_spin(2, event);
	move_to(1);
	check_near("only Haswell leaks into the sibling's counter", stop_counter(2),
		   cpu_is("haswell") ? lab_synthetic(event, 0, SPIN) : 0);
	move_to(0);
}

static void test_merge(void)
{
	const uint64_t event = 0x0103;

	check("event 3 counts nothing alone", !count_spin(0, event));
	start_counter(2, AMD_MERGE);
	check("nor on an odd counter", !count_spin(1, event));
	check_near("Merge itself counts nothing", stop_counter(2), 0);
	start_counter(1, AMD_MERGE);
	check_near("with Merge it counts", count_spin(0, event), lab_synthetic(event, 0, SPIN));
	wrmsr(counter_msr(1), 0xffff);
	check("and the next counter has its high bits", rdmsr(counter_msr(0)) >> 48 == 0xffff);
	stop_counter(1);
}

static void test_force_abort(void)
{
	uint64_t before = rdmsr(MSR_TSX_FORCE_ABORT);

	wrmsr(MSR_TSX_FORCE_ABORT, 0);
	check("TSX has counter 3", !count_spin(3, 0xc0));
	wrmsr(MSR_TSX_FORCE_ABORT, 1);
	check_near("until it is forced to abort", count_spin(3, 0xc0), SPIN);
	wrmsr(MSR_TSX_FORCE_ABORT, before);
}

int main(void)
{
	begin_tests();
	check("the force-abort register comes with its option",
	      try_wrmsr(MSR_TSX_FORCE_ABORT, 0) == plugin_option("tfa", 0));
	if (!pmu.counters)
		end_tests();
	test_one_enable_bit();
	test_reset();
	if (last_cpu() && !cpu_attribute(1, "topology/thread_siblings_list") && pmu.counters > 2)
		test_sibling_leak();
	if (cpu_is("zen2") || cpu_is("zen4"))
		test_merge();
	if (plugin_option("tfa", 0))
		test_force_abort();
	end_tests();
}
