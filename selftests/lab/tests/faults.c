// SPDX-License-Identifier: GPL-2.0-only
/* The lab refuses what silicon refuses, and accepts the nearest valid access. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/hardware.h"

static bool exists(uint32_t msr)
{
	uint64_t value;

	return try_rdmsr(msr, &value);
}

/* Leaves the register as it was. */
static bool accepts(uint32_t msr, uint64_t value)
{
	uint64_t before = rdmsr(msr);
	bool accepted = try_wrmsr(msr, value);

	if (accepted)
		wrmsr(msr, before);
	return accepted;
}

static bool rdpmc_faults(uint32_t index)
{
	uint32_t low, high;
	int status = 0;

	if (!fork()) {
		__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
		_exit(0);
	}
	wait(&status);
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

/* 1 is Linux's default; 2 lets every process use RDPMC. */
static void set_rdpmc(const char *setting)
{
	const char *path = cpu_is("alderlake") ? "/sys/devices/cpu_core/rdpmc" :
						 "/sys/devices/cpu/rdpmc";
	int fd = open(path, O_WRONLY);

	if (write(fd, setting, 1) != 1)
		perror(path);
	close(fd);
}

static void test_rdpmc(void)
{
	check("RDPMC faults without CR4.PCE", rdpmc_faults(0));
	set_rdpmc("2");
	check("RDPMC reads the last counter", !rdpmc_faults(pmu.counters - 1));
	check("RDPMC of a missing counter faults", rdpmc_faults(pmu.amd ? 28 : pmu.counters));
	for (int i = 0; i < 5; i++)
		check("RDPMC reads a fixed counter if there is one",
		      rdpmc_faults(BIT(30) | i) == !(pmu.fixed & BIT(i)));
	set_rdpmc("1");
}

static void test_counters(void)
{
	int last = pmu.counters - 1;
	uint32_t beyond = cpu_is("k8") ? 0xc0010200 : select_msr(pmu.counters);

	check("the last counter exists", exists(select_msr(last)) && exists(counter_msr(last)));
	check("the next one does not", !exists(beyond) && !try_wrmsr(beyond, 0));
	check("a select takes its defined bits", accepts(select_msr(last), 0xff87ffff));
	check("a select refuses a reserved bit", !accepts(select_msr(last), BIT(63)));
	check("AnyThread is there from version 3 until Alder Lake",
	      accepts(select_msr(last), BIT(21)) == (pmu.version >= 3 && !cpu_is("alderlake")));
	check("the global control is there from version 2",
	      exists(global_control_msr()) == (pmu.version >= 2));
	if (pmu.version < 2)
		return;
	check("the global control takes the last counter",
	      accepts(global_control_msr(), BIT(last)));
	check("but not the next", !accepts(global_control_msr(), BIT(pmu.counters)));
	check("the global status is read-only", !accepts(status_msr(), 0));
}

static void test_intel(void)
{
	bool full_width = pmu.version >= 4 || cpu_is("haswell");

	check("full-width counters are there from Haswell", exists(0x4c1) == full_width);
	if (full_width)
		check("a write beyond the width faults",
		      accepts(0x4c1, BIT(pmu.width - 1)) && !accepts(0x4c1, BIT(pmu.width)));
	wrmsr(counter_msr(0), BIT(32) | UINT32_MAX);
	check("a legacy write extends the sign", rdmsr(counter_msr(0)) == BIT(pmu.width) - 1);
	for (int i = 0; i < 5 && pmu.version >= 2; i++) {
		bool present = pmu.fixed & BIT(i);

		check("a fixed counter has all of its controls or none",
		      exists(MSR_FIXED0 + i) == present &&
			      accepts(MSR_FIXED_CONTROL, BIT(4 * i + 1)) == present &&
			      accepts(global_control_msr(), BIT(32 + i)) == present);
	}
	if (cpu_is("alderlake")) {
		move_to(last_cpu());
		check("an E core has six counters and three fixed",
		      exists(select_msr(5)) && !exists(select_msr(6)) && exists(MSR_FIXED0 + 2) &&
			      !exists(MSR_FIXED0 + 3));
	}
}

int main(void)
{
	begin_tests();
	check("the other vendor's registers fault", !exists(pmu.amd ? 0x186 : 0xc0010000));
	if (!pmu.counters) {
		check("there is no counter", !exists(select_msr(0)) && !exists(counter_msr(0)));
		end_tests();
	}
	test_counters();
	test_rdpmc();
	if (!pmu.amd)
		test_intel();
	end_tests();
}
