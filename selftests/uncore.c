// SPDX-License-Identifier: GPL-2.0-only
/* Counters that CPUs share: UCF and UCP, L3 and DF. The counts are those of the lab. */
#include "support/rows.h"
#include "support/test.h"

#define EVENT	    0x0e
#define OTHER_EVENT 0x010f
#define UNITS	    2

/* Files of a CPU in sysfs, each equal for the CPUs that share something. */
#define PACKAGE "topology/physical_package_id"
#define CACHE	"cache/index3/shared_cpu_list"

FIXTURE(unit)
{
	int fd;
	int first_row, nrows;
};

FIXTURE_VARIANT(unit)
{
	enum pmc_class class_id;
	enum pmc_subclass subclass;
	const char *perf_name;
	const char *topology;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(unit, ucp) { PMC_CLASS_UCP, PMC_SUBCLASS_CORE, "uncore", PACKAGE };
FIXTURE_VARIANT_ADD(unit, l3) { PMC_CLASS_K8, PMC_SUBCLASS_L3, "amd_l3", CACHE };
FIXTURE_VARIANT_ADD(unit, df) { PMC_CLASS_K8, PMC_SUBCLASS_DF, "amd_df", PACKAGE };
/* clang-format on */

FIXTURE_SETUP(unit)
{
	NEED_LAB();
	self->fd = OPEN_PMU();
	for (int i = row_count(self->fd) - 1; i >= 0; i--) {
		struct pmc_info row = row_info(self->fd, 0, i);

		if (row.pm_class == variant->class_id && row.pm_subclass == variant->subclass) {
			self->first_row = i;
			self->nrows++;
		}
	}
	NEED(self->nrows, "that unit");
}

/* In the parent, so that it also runs after a crash. */
FIXTURE_TEARDOWN_PARENT(unit)
{
	if (in_lab())
		write_setting(SYSPMCS_SETTING, 0);
	for (int cpu = 1; cpu < cpu_count(); cpu++)
		set_online(cpu, true);
	MUST(try_admin(open_device(), PMC_STATE_FREE, PMC_CPU_ANY, self->first_row));
}

#define UNIT_EVENT(select) shared_event(variant->class_id, variant->subclass, select)
#define SHARERS(cpu)	   sharers(variant->topology, cpu)
#define LAST_CPU	   (cpu_count() - 1)

static long domain_of(const char *topology, int cpu)
{
	char path[96];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/%s", cpu, topology);
	return read_setting(path);
}

/* The online CPUs that share a unit with @cpu, a bit each, according to the kernel. */
static uint32_t sharers(const char *topology, int cpu)
{
	uint32_t cpus = 0;

	for (int i = 0; i < cpu_count(); i++)
		if (is_online(i) && domain_of(topology, i) == domain_of(topology, cpu))
			cpus |= 1U << i;
	return cpus;
}

static uint64_t instructions_of(uint32_t cpus)
{
	uint64_t total = 0;

	for (; cpus; cpus &= cpus - 1) {
		pin_to_cpu(__builtin_ctz(cpus));
		total += lab_truth(LAB_USER_INSTRUCTIONS) + lab_truth(LAB_KERNEL_INSTRUCTIONS);
	}
	return total;
}

static uint64_t read_leader(const void *group)
{
	return group_count(group, 0);
}

static uint64_t read_perf_event(const void *fd)
{
	return read_perf(*(const int *)fd);
}

/* Works on every CPU. The counter must see one in @divisor instructions of @cpus, and no others. */
static bool follows(uint64_t (*read)(const void *), const void *counter, uint32_t cpus,
		    uint64_t divisor)
{
	uint64_t outer = instructions_of(cpus), count = read(counter);
	uint64_t inner = instructions_of(cpus);

	for (int cpu = 0; cpu < cpu_count(); cpu++)
		if (is_online(cpu))
			work_on(cpu, UNITS);
	inner = instructions_of(cpus) - inner;
	count = read(counter) - count;
	outer = instructions_of(cpus) - outer;
	if (count + 1 >= inner / divisor && count <= outer / divisor + 1)
		return true;
	fprintf(TH_LOG_STREAM, "# counted %ju, not %ju to %ju\n", (uintmax_t)count,
		(uintmax_t)(inner / divisor), (uintmax_t)(outer / divisor));
	return false;
}

#define EXPECT_FOLLOWS(group, cpu, select) \
	EXPECT_TRUE(follows(read_leader, group, SHARERS(cpu), lab_divisor(select, 0)))

TEST_F(unit, every_row_counts_the_cpus_that_share_it)
{
	for (int i = 0; i < self->nrows; i++) {
		int cpu = i % cpu_count();
		struct raw_group group = COUNT_CPU(self->fd, cpu,
						   on_rows(UNIT_EVENT(EVENT + i), 1U << i));

		EXPECT_EQ(self->first_row + i, row_of(&group, 0, cpu));
		EXPECT_FOLLOWS(&group, cpu, EVENT + i);
		group_release(&group);
	}
}

/* On a CPU that shares the unit, a plain read takes another path than a full one. */
TEST_F(unit, plain_and_full_reads_agree)
{
	struct raw_group group = DESCRIBE(self->fd, 0, UNIT_EVENT(EVENT), UNIT_EVENT(OTHER_EVENT));

	group.events[1].count = 1ULL << 50;
	group = started(on_cpu(0, group));
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		for (int i = 0; i < 2; i++) {
			uint64_t before = group_read(&group).values[i], plain;

			work_on(0, 1);
			pin_to_cpu(cpu);
			plain = group_count(&group, i);
			EXPECT_BETWEEN(before + 1, group_read(&group).values[i], plain);
		}
	}
}

TEST_F(unit, is_held_once_for_the_cpus_that_share_it)
{
	uint32_t cpus = SHARERS(0);
	uint32_t domain = row_info(self->fd, 0, self->first_row).pm_domain;
	struct raw_group rival = DESCRIBE(open_device(), 0, on_rows(UNIT_EVENT(OTHER_EVENT), 0x1));

	COUNT_CPU(self->fd, 0, on_rows(UNIT_EVENT(EVENT), 0x1));
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		struct pmc_info row = row_info(self->fd, cpu, self->first_row);
		bool shares = cpus >> cpu & 1;

		EXPECT_EQ(shares, row.pm_domain == domain);
		EXPECT_EQ(shares ? PMC_DISP_STANDALONE : PMC_DISP_FREE, row.pm_rowdisp);
		EXPECT_EQ(shares ? ENOSPC : 0, refusal(on_cpu(cpu, rival)));
	}
}

/* The second owner's mask moves the first. */
TEST_F(unit, serves_two_owners)
{
	int neighbour = 31 - __builtin_clz(SHARERS(0));
	struct raw_group first = COUNT_CPU(self->fd, 0, UNIT_EVENT(EVENT)), second;
	uint64_t before;

	work_on(0, UNITS);
	before = group_count(&first, 0);
	second = COUNT_CPU(open_device(), neighbour, on_rows(UNIT_EVENT(OTHER_EVENT), 0x1));
	EXPECT_LE(before, group_count(&first, 0));
	EXPECT_FOLLOWS(&first, 0, EVENT);
	EXPECT_FOLLOWS(&second, 0, OTHER_EVENT);
	close(second.fd);
	EXPECT_FOLLOWS(&first, 0, EVENT);

	group_stop(&first);
	before = group_count(&first, 0);
	work_on(0, 1);
	EXPECT_EQ(before, group_count(&first, 0));
}

TEST_F(unit, getcaps_answers_for_the_row)
{
	struct raw_group group = COUNT_CPU(self->fd, 0, UNIT_EVENT(EVENT));
	struct pmc_op_caps caps = { .size = sizeof(caps), .id = group.id };

	MUST(call(self->fd, PMC_OP_GETCAPS, &caps));
	EXPECT_EQ(PMC_CAP_DOMWIDE, caps.out_caps & (PMC_CAP_DOMWIDE | PMC_CAP_USER));
	EXPECT_EQ(!is_amd(), !!(caps.out_caps & PMC_CAP_THRESHOLD));
	EXPECT_EQ(row_info(self->fd, 0, self->first_row).pm_caps, caps.out_caps);
	EXPECT_EQ(48, caps.out_width);
	/* It does not take the cores' PMU. */
	EXPECT_EQ(0, try_perf_event());
}

TEST_F(unit, refuses_tasks_core_events_and_reserved_bits)
{
	EXPECT_EQ(EINVAL, refusal(DESCRIBE(self->fd, 0, UNIT_EVENT(EVENT))));
	EXPECT_EQ(EINVAL, refusal(on_cpu(0, DESCRIBE(self->fd, 0, UNIT_EVENT(EVENT), branches()))));
	/* The lab faults on a reserved bit, and the kernel's warning fails the run. */
	for (int bit = 16; bit < 64; bit++) {
		int error = refusal(on_cpu(0, DESCRIBE(self->fd, 0, UNIT_EVENT(1ULL << bit | 1))));

		EXPECT_TRUE(error == 0 || error == EINVAL);
	}
}

TEST_F(unit, outlives_its_cpus)
{
	uint32_t others = SHARERS(LAST_CPU) & ~(1U << LAST_CPU);
	struct raw_group group = COUNT_CPU(self->fd, LAST_CPU, UNIT_EVENT(EVENT));
	uint64_t before;

	work_on(LAST_CPU, UNITS);
	before = group_count(&group, 0);
	set_online(LAST_CPU, false);
	if (others)
		EXPECT_FOLLOWS(&group, __builtin_ctz(others), EVENT);
	for (int cpu = 1; cpu < LAST_CPU; cpu++)
		set_online(cpu, !(others >> cpu & 1));
	EXPECT_BETWEEN(before, before + (1ULL << 36), group_count(&group, 0));
	set_online(LAST_CPU, true);
	EXPECT_FOLLOWS(&group, LAST_CPU, EVENT);
}

static bool has_counted(const struct raw_group *group)
{
	struct reading reading = group_read(group);

	return reading.values[0] && reading.status == PMC_STATUS_ESTIMATED;
}

TEST_F(unit, lets_groups_take_turns)
{
	struct raw_group groups[2];

	for (int i = 0; i < 2; i++)
		groups[i] = started(on_cpu(0, DESCRIBE(self->fd, PMC_F_MULTIPLEX,
						       on_rows(UNIT_EVENT(EVENT + i), 0x1))));
	EXPECT_TRUE(EVENTUALLY(has_counted(&groups[0]) && has_counted(&groups[1])));
}

TEST_F(unit, obeys_pmcadmin)
{
	struct raw_group group = COUNT_CPU(self->fd, 0, UNIT_EVENT(EVENT));
	uint64_t count;

	MUST(try_admin(self->fd, PMC_STATE_DISABLED, PMC_CPU_ANY, self->first_row));
	EXPECT_FALSE(row_info(self->fd, LAST_CPU, self->first_row).pm_enabled);
	EXPECT_NE(self->first_row, row_of(&group, 0, 0));
	EXPECT_FOLLOWS(&group, 0, EVENT);

	MUST(try_admin(self->fd, PMC_STATE_DELETED, PMC_CPU_ANY, 0));
	EXPECT_EQ(EIO, try_count(&group, 0, &count));
	EXPECT_EQ(PMC_DISP_FREE, row_info(self->fd, 0, self->first_row + 1).pm_rowdisp);
}

/* It counts the kernel's work and other CPUs', so whole CPUs in user mode do not include it. */
TEST_F(unit, needs_privilege)
{
	struct raw_group group;

	write_setting(SYSPMCS_SETTING, 1);
	become_member(ALICE);
	group = on_cpu(0, DESCRIBE(open_device(), 0, UNIT_EVENT(EVENT)));
	EXPECT_EQ(EPERM, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_OTHER_CPUS, group.request.out_reason);
}

static int open_perf_unit(const FIXTURE_VARIANT(unit) * variant)
{
	if (!is_amd() && access("/sys/module/intel_uncore", F_OK))
		CHECK(!system("insmod /kmods/arch/x86/events/intel/intel-uncore.ko*"));
	return open_perf_raw(variant->perf_name, 0, EVENT, 0);
}

TEST_F(unit, is_left_to_the_kernels_driver)
{
	struct raw_group group = on_cpu(0, DESCRIBE(self->fd, 0, on_rows(UNIT_EVENT(EVENT), 0x1)));
	int perf = open_perf_unit(variant);

	EXPECT_EQ(PMC_HOLDER_KERNEL, row_info(self->fd, 0, self->first_row).pm_holder);
	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_UNCORE_DRIVER, group.request.out_reason);
	EXPECT_TRUE(follows(read_perf_event, &perf, SHARERS(0), lab_divisor(EVENT, 0)));
	close(perf);
	group = started(group);
	EXPECT_FOLLOWS(&group, 0, EVENT);
}

TEST_F(unit, is_spoiled_when_the_kernels_driver_takes_the_row)
{
	struct raw_group group = COUNT_CPU(self->fd, 0, on_rows(UNIT_EVENT(OTHER_EVENT), 0x1));
	int perf = open_perf_unit(variant);
	uint64_t count;

	EXPECT_EQ(EIO, try_count(&group, 0, &count));
	group_release(&group);
	EXPECT_TRUE(follows(read_perf_event, &perf, SHARERS(0), lab_divisor(EVENT, 0)));
}

/* Intel's driver stops the whole unit for a moment. AMD's touches only its own row. */
TEST_F(unit, is_spoiled_only_if_the_kernels_driver_stops_the_row)
{
	struct raw_group first = COUNT_CPU(self->fd, 0, on_rows(UNIT_EVENT(OTHER_EVENT), 0x2));
	struct raw_group second = COUNT_CPU(self->fd, 0, on_rows(UNIT_EVENT(OTHER_EVENT), 0x4));
	int perf = open_perf_unit(variant);

	EXPECT_EQ(is_amd() ? 0 : PMC_STATUS_SPOILED, group_read(&first).status);
	group_release(&second);
	if (is_amd())
		EXPECT_FOLLOWS(&first, 0, OTHER_EVENT);
	EXPECT_TRUE(follows(read_perf_event, &perf, SHARERS(0), lab_divisor(EVENT, 0)));
}

TEST(the_uncore_has_a_clock_and_qualifiers)
{
	const uint64_t qualified = EVENT | PMC_SELECT_EDGE | PMC_SELECT_INV | 5 << 24;
	uint32_t cpus = sharers(PACKAGE, 0);
	struct raw_group clock, event;
	int fd = OPEN_PMU();

	NEED_LAB();
	NEED(class_info(PMC_CLASS_UCF), "Nehalem's uncore");
	EXPECT_EQ(1, class_info(PMC_CLASS_UCF)->pm_num);
	EXPECT_EQ(8, class_info(PMC_CLASS_UCP)->pm_num);
	clock = COUNT_CPU(fd, 0, shared_event(PMC_CLASS_UCF, PMC_SUBCLASS_CORE, 0));
	event = COUNT_CPU(fd, 0, shared_event(PMC_CLASS_UCP, PMC_SUBCLASS_CORE, qualified));
	EXPECT_TRUE(follows(read_leader, &clock, cpus, 1));
	EXPECT_TRUE(follows(read_leader, &event, cpus, lab_divisor(qualified, 0)));
}

TEST_HARNESS_MAIN
