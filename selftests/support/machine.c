// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "../lab/truth.h"
#include "check.h"
#include "device.h"
#include "machine.h"

uint64_t tolerance(uint64_t count)
{
	return in_lab() ? 0 : 1000 + count / 500;
}

static const struct pmc_op_getcpuinfo *machine(void)
{
	static struct pmc_op_getcpuinfo info;

	if (!info.size) {
		int fd = open_device();

		info = cpu_info(fd);
		close(fd);
	}
	return &info;
}

const struct pmc_classinfo *class_info(enum pmc_class class_id)
{
	for (uint32_t i = 0; i < machine()->out_nclass; i++)
		if (machine()->out_classes[i].pm_class == class_id)
			return &machine()->out_classes[i];
	return NULL;
}

bool is_amd(void)
{
	return machine()->out_vendor == PMC_VENDOR_AMD;
}

bool has_pmu(void)
{
	return class_info(PMC_CLASS_IAP) || class_info(PMC_CLASS_K8);
}

uint32_t common_rows(void)
{
	uint32_t rows = machine()->out_core_types[0].rows;

	for (uint32_t i = 1; i < machine()->out_ncore_types; i++)
		rows &= machine()->out_core_types[i].rows;
	return rows;
}

int general_rows(void)
{
	return __builtin_popcount(common_rows() & (PMC_ROW_FIXED(0) - 1));
}

int fixed_rows(void)
{
	return __builtin_popcount(common_rows() >> PMC_ROW_FIXED_SHIFT);
}

bool has_two_cpus(void)
{
	cpu_set_t cpus;

	CHECK(!sched_getaffinity(0, sizeof(cpus), &cpus));
	return CPU_ISSET(0, &cpus) && CPU_ISSET(1, &cpus);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	CHECK(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

long read_setting(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";

	if (fd < 0)
		return -1;
	CHECK(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return text[0] == 'Y' ? 1 : strtol(text, NULL, 0);
}

void write_setting(const char *path, long value)
{
	int fd = open(path, O_WRONLY);

	CHECK(fd >= 0 && dprintf(fd, "%ld\n", value) > 0);
	close(fd);
}

int open_perf_event(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int try_perf_event(void)
{
	int fd = open_perf_event();

	if (fd < 0)
		return -fd;
	close(fd);
	return 0;
}

static int open_msrs(int cpu, int flags)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, flags);
	CHECK(fd >= 0);
	return fd;
}

bool can_read_msrs(void)
{
	return !access("/dev/cpu/0/msr", R_OK);
}

uint64_t read_msr(int cpu, uint32_t msr)
{
	int fd = open_msrs(cpu, O_RDONLY);
	uint64_t value;

	CHECK(pread64(fd, &value, sizeof(value), msr) == sizeof(value));
	close(fd);
	return value;
}

void write_msr(int cpu, uint32_t msr, uint64_t value)
{
	int fd = open_msrs(cpu, O_WRONLY);

	CHECK(in_lab());
	CHECK(pwrite64(fd, &value, sizeof(value), msr) == sizeof(value));
	close(fd);
}

uint32_t select_msr(int general_row)
{
	if (!is_amd())
		return 0x186 + general_row;
	return general_rows() > 4 ? 0xc0010200 + 2 * general_row : 0xc0010000 + general_row;
}

uint32_t counter_msr(int general_row)
{
	if (!is_amd())
		return 0xc1 + general_row;
	return select_msr(general_row) + (general_rows() > 4 ? 1 : 4);
}

uint32_t global_control_msr(void)
{
	return is_amd() ? 0xc0000301 : 0x38f;
}

static sigjmp_buf after_fault;

static void leave_fault(int signal)
{
	siglongjmp(after_fault, signal);
}

bool rdpmc_faults(void)
{
	volatile bool faulted = true;

	signal(SIGSEGV, leave_fault);
	if (!sigsetjmp(after_fault, 1)) {
		rdpmc(0);
		faulted = false;
	}
	signal(SIGSEGV, SIG_DFL);
	return faulted;
}
