// SPDX-License-Identifier: GPL-2.0-only
/* A machine with no PMU, as most cloud guests are: the driver offers the rest, and says why. */
#include <pmc.h>

#include <cpuid.h>

#include "support/test.h"

#define NEED_NO_PMU() NEED(try_perf_event() == ENOENT, "a machine without a PMU")

static bool in_virtual_machine(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx >> 31;
}

TEST(tsc_and_soft_are_offered_with_a_reason)
{
	struct pmc_op_getcpuinfo info = cpu_info(open_device());

	NEED_NO_PMU();
	EXPECT_EQ(2, info.out_nclass);
	EXPECT_NE(NULL, class_info(PMC_CLASS_TSC));
	EXPECT_NE(NULL, class_info(PMC_CLASS_SOFT));
	EXPECT_EQ(0, info.out_ncore_types);
	EXPECT_BETWEEN(PMC_REASON_HYPERVISOR, PMC_REASON_BROKEN_PMU, info.out_reason);
	EXPECT_EQ(in_virtual_machine(), info.out_reason == PMC_REASON_HYPERVISOR);
}

TEST(a_hardware_event_is_refused_with_that_reason)
{
	struct raw_group group = DESCRIBE(open_device(), 0, tsc_event(), instructions());

	NEED_NO_PMU();
	EXPECT_EQ(ENODEV, try_allocate(&group));
	EXPECT_EQ(cpu_info(group.fd).out_reason, group.request.out_reason);
	EXPECT_EQ(2, group.request.out_culprits);
}

TEST(libpmc_explains_and_counts_the_rest)
{
	pmc_value_t count;
	pmc_id_t id;

	NEED_NO_PMU();
	EXPECT_EQ(-1, pmc_allocate("instructions", PMC_MODE_TC, 0, PMC_CPU_ANY, &id, 0));
	EXPECT_CONTAINS("PMU", pmc_error());

	ASSERT_EQ(0, pmc_allocate("tsc", PMC_MODE_TC, 0, PMC_CPU_ANY, &id, 0));
	ASSERT_EQ(0, pmc_start(id));
	work(1);
	ASSERT_EQ(0, pmc_read(id, &count));
	EXPECT_LT(WORK_UNIT / 100, count);
}

TEST_HARNESS_MAIN
