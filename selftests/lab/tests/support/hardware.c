// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include <kselftest.h>

#include "../../truth.h"
#include "hardware.h"

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

/* clang-format off */
static const struct expected_pmu pmus[] = {
	{ "coreduo", false, 1, 2, 40, 0x0 },
	{ "core2", false, 2, 2, 40, 0x7 },
	{ "atom", false, 3, 2, 40, 0x7 },
	{ "nehalem", false, 3, 4, 48, 0x7 },
	{ "westmere", false, 3, 4, 48, 0x7 },
	{ "haswell", false, 3, 4, 48, 0x7 },
	{ "skylake", false, 4, 4, 48, 0x7 },
	{ "alderlake", false, 5, 8, 48, 0xf },
	{ "future", false, 4, 8, 48, 0x7 },
	{ "k8", true, 0, 4, 48, 0x0 },
	{ "bulldozer", true, 0, 6, 48, 0x0 },
	{ "zen2", true, 0, 6, 48, 0x0 },
	{ "zen4", true, 2, 6, 48, 0x0 },
	{ "none", false, 0, 0, 0, 0x0 },
};

/* clang-format on */

struct expected_pmu pmu;
static int msr_file = -1;
static bool watchdog_paused;

bool cpu_is(const char *name)
{
	const char *cpu = getenv("LAB_CPU");

	return cpu && !strcmp(cpu, name);
}

uint64_t plugin_option(const char *name, uint64_t otherwise)
{
	const char *options = getenv("LAB_OPTIONS");
	const char *found = options ? strstr(options, name) : NULL;

	return found ? strtoull(found + strlen(name) + 1, NULL, 0) : otherwise;
}

/* True if that changed the setting. */
static bool set_watchdog(char setting)
{
	int fd = open(WATCHDOG, O_RDWR);
	char before;
	bool changed;

	if (fd < 0)
		return false;
	changed = read(fd, &before, 1) == 1 && before != setting && pwrite(fd, &setting, 1, 0) == 1;
	close(fd);
	return changed;
}

int cpu_attribute(int cpu, const char *file)
{
	char path[96], text[32] = "";
	int fd;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/%s", cpu, file);
	fd = open(path, O_RDONLY);
	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		ksft_exit_fail_perror(path);
	close(fd);
	return atoi(text);
}

int last_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) - 1;
}

void move_to(int cpu)
{
	char path[32];
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (msr_file >= 0)
		close(msr_file);
	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	msr_file = open(path, O_RDWR);
	if (msr_file < 0 || sched_setaffinity(0, sizeof(set), &set))
		ksft_exit_fail_perror(path);
}

void begin_tests(void)
{
	ksft_print_header();
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		if (cpu_is(pmus[i].name))
			pmu = pmus[i];
	if (!pmu.name || !in_lab())
		ksft_exit_fail_msg("this writes MSRs, so it runs only on a CPU of the lab\n");
	pmu.counters = plugin_option("gp", pmu.counters);
	pmu.width = plugin_option("width", pmu.width);
	pmu.fixed = plugin_option("fixed", pmu.fixed);
	if (plugin_option("fixed", UINT64_MAX) != UINT64_MAX)
		pmu.version = 5;
	watchdog_paused = set_watchdog('0');
	move_to(0);
}

void end_tests(void)
{
	move_to(0);
	reset_counters();
	/* perf warns of an overflow that is not its own. */
	if (pmu.version >= 2)
		wrmsr(status_clear_msr(), rdmsr(status_msr()));
	if (watchdog_paused)
		set_watchdog('1');
	ksft_set_plan(ksft_test_num());
	ksft_finished();
}

void check(const char *name, bool passed)
{
	ksft_test_result(passed, "%s\n", name);
}

bool is_near(uint64_t actual, uint64_t expected)
{
	uint64_t slack = expected / 400;
	bool near = actual >= expected - slack && actual <= expected + slack;

	if (!near)
		ksft_print_msg("got %" PRIu64 ", expected %" PRIu64 "\n", actual, expected);
	return near;
}

void check_near(const char *name, uint64_t actual, uint64_t expected)
{
	check(name, is_near(actual, expected));
}

void spin(void)
{
	unsigned int turns = SPIN / 2;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

bool try_rdmsr(uint32_t msr, uint64_t *value)
{
	return pread(msr_file, value, sizeof(*value), msr) == sizeof(*value);
}

bool try_wrmsr(uint32_t msr, uint64_t value)
{
	return pwrite(msr_file, &value, sizeof(value), msr) == sizeof(value);
}

uint64_t rdmsr(uint32_t msr)
{
	uint64_t value;

	if (!try_rdmsr(msr, &value))
		ksft_exit_fail_msg("reading MSR %#x faulted\n", msr);
	return value;
}

void wrmsr(uint32_t msr, uint64_t value)
{
	if (!try_wrmsr(msr, value))
		ksft_exit_fail_msg("writing %#" PRIx64 " to MSR %#x faulted\n", value, msr);
}

uint32_t select_msr(int counter)
{
	if (!pmu.amd)
		return 0x186 + counter;
	return pmu.counters > 4 ? 0xc0010200 + 2 * counter : 0xc0010000 + counter;
}

uint32_t counter_msr(int counter)
{
	if (!pmu.amd)
		return 0xc1 + counter;
	return select_msr(counter) + (pmu.counters > 4 ? 1 : 4);
}

uint32_t global_control_msr(void)
{
	return pmu.amd ? 0xc0000301 : 0x38f;
}

uint32_t status_msr(void)
{
	return pmu.amd ? 0xc0000300 : 0x38e;
}

uint32_t status_clear_msr(void)
{
	return pmu.amd ? 0xc0000302 : 0x390;
}

static void set_global_bit(int counter)
{
	if (pmu.version >= 2)
		wrmsr(global_control_msr(), rdmsr(global_control_msr()) | BIT(counter));
}

void start_counter(int counter, uint64_t event)
{
	if (cpu_is("coreduo") && counter)
		wrmsr(select_msr(0), rdmsr(select_msr(0)) | SELECT_ENABLE);
	set_global_bit(counter);
	wrmsr(counter_msr(counter), 0);
	wrmsr(select_msr(counter), event | SELECT_USR | SELECT_ENABLE);
}

uint64_t stop_counter(int counter)
{
	wrmsr(select_msr(counter), 0);
	if (cpu_is("coreduo"))
		wrmsr(select_msr(0), rdmsr(select_msr(0)) & ~SELECT_ENABLE);
	return rdmsr(counter_msr(counter));
}

void reset_counters(void)
{
	static const uint64_t dummies[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0 };

	if (!cpu_is("nehalem") && !cpu_is("westmere"))
		return;
	set_global_bit(0);
	for (size_t i = 0; i < ARRAY_SIZE(dummies); i++)
		wrmsr(select_msr(0), dummies[i]);
}

uint64_t count_spin(int counter, uint64_t event)
{
	reset_counters();
	start_counter(counter, event);
	spin();
	return stop_counter(counter);
}
