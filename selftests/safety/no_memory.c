// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the driver's allocations and copies fail, the result is an error or a spoiled count, and
 * never a wrong number. Needs the fault injection of the lab's kernel `debug`.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "../storm/storm.h"
#include "../support/ring.h"
#include "../support/rows.h"
#include "../support/test.h"

#define LAUNCH_INSTRUCTIONS \
	(LAUNCH_PARENT_INSTRUCTIONS + LAUNCH_CHILD_INSTRUCTIONS + LOOP_INSTRUCTIONS)

/* pmc.ko is that kernel's only module. */
#define MODULES_START 0xffffffffa0000000UL
#define MODULES_END   0xffffffffff000000UL

static void set_fault(const char *kind, const char *name, unsigned long value)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", kind, name);
	file = fopen(path, "w");
	CHECK(file && fprintf(file, "%lu", value) > 0 && !fclose(file));
}

static void aim_at_the_driver(void)
{
	static const char *const kinds[] = { "failslab", "fail_page_alloc", "fail_usercopy" };

	for (int i = 0; i < 3; i++) {
		set_fault(kinds[i], "verbose", 0);
		set_fault(kinds[i], "times", INT32_MAX);
		set_fault(kinds[i], "require-start", MODULES_START);
		set_fault(kinds[i], "require-end", MODULES_END);
	}
	set_fault("failslab", "ignore-gfp-wait", 0);
	set_fault("fail_page_alloc", "ignore-gfp-wait", 0);
	set_fault("fail_page_alloc", "min-order", 0);
}

#define NEED_FAULTS() \
	(NEED(!access("/sys/kernel/debug/failslab", F_OK), "fault injection"), aim_at_the_driver())

static const char *countdown_of(pid_t task)
{
	static char path[32];

	snprintf(path, sizeof(path), "/proc/%d/fail-nth", task);
	return path;
}

static int map_once(int fd, size_t length, uint64_t offset)
{
	void *start = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, (off_t)offset);

	return start == MAP_FAILED ? errno : munmap(start, length);
}

static int make_log(int fd)
{
	struct pmc_op_configurelog log = { .size = sizeof(log), .ring_size = getpagesize() };

	return call(fd, PMC_OP_CONFIGURELOG, &log) ?:
		       map_once(fd, 3 * (size_t)log.ring_size, log.out_offset);
}

/* A job uses a new file, and returns its first error. */
typedef int job_t(int fd, pid_t child);

static int count_tasks(int fd, pid_t child)
{
	struct raw_group group = DESCRIBE(fd, PMC_F_DESCENDANTS | PMC_F_PER_THREAD, branches(),
					  soft_event(PMC_SOFT_PAGE_FAULTS));

	return try_allocate(&group) ?: try_attach(&group, 0) ?: try_detach(&group, child);
}

static int count_a_cpu(int fd, pid_t child)
{
	struct raw_group group = on_cpu(0, DESCRIBE(fd, 0, branches()));

	(void)child;
	return try_allocate(&group) ?: try_start(&group);
}

static int read_two_cpus(int fd, pid_t child)
{
	struct raw_group first = on_cpu(0, DESCRIBE(fd, 0, branches()));
	struct raw_group second = on_cpu(1, first);
	int error = try_allocate(&first) ?: try_allocate(&second);
	struct pmc_group_count counts[2];
	uint32_t ids[] = { first.id, second.id };
	struct pmc_op_readgroups op = describe_reading(ids, 2, counts);

	(void)child;
	return error ?: call(fd, PMC_OP_READGROUPS, &op);
}

/* A refusal must leave the row enabled on every CPU. */
static int disable_a_row(int fd, pid_t child)
{
	int error = try_admin(fd, PMC_STATE_DISABLED, PMC_CPU_ANY, 0);
	long countdown = read_setting(countdown_of(getpid()));

	(void)child;
	write_setting(countdown_of(getpid()), 0);
	for (int cpu = 0; cpu < cpu_count(); cpu++)
		CHECK(row_info(fd, cpu, 0).pm_enabled == !!error);
	MUST(try_admin(fd, PMC_STATE_FREE, PMC_CPU_ANY, 0));
	write_setting(countdown_of(getpid()), countdown);
	return error;
}

static int read_by_rdpmc(int fd, pid_t child)
{
	struct raw_group group = DESCRIBE(fd, PMC_F_THREAD, branches());
	int error = try_allocate(&group);
	struct pmc_op_getpage page = { .size = sizeof(page), .id = group.id };
	struct pmc_op_getmsr msr = { .size = sizeof(msr), .id = group.id };

	(void)child;
	return error					?:
		       call(fd, PMC_OP_GETPAGE, &page)	?:
		       map_once(fd, 1, page.out_offset) ?:
							  call(fd, PMC_OP_PMCGETMSR, &msr);
}

static int sample(int fd, pid_t child)
{
	struct raw_group group = sampling(0,
					  DESCRIBE(fd, PMC_F_INHERIT, every(WORK_UNIT, cycles())));

	return make_log(fd)			 ?:
		       try_allocate(&group)	 ?:
		       try_attach(&group, child) ?:
						   try_start(&group);
}

static struct raw_group watch(pid_t child, uint32_t flags)
{
	struct raw_group group = ALLOCATE(open_device(), WHOLE_PROGRAM | flags, instructions());

	MUST(try_attach(&group, child));
	return group;
}

/* Only a failure that was met excuses a spoiled count. */
static void check_launch(const struct raw_group *group, int n, bool met)
{
	struct reading reading = group_read(group);

	if (!(met && reading.status & PMC_STATUS_SPOILED) &&
	    (reading.status || reading.values[0] != LAUNCH_INSTRUCTIONS))
		fail("failure %d: counted %ju, with status %#x", n, (uintmax_t)reading.values[0],
		     reading.status);
	close(group->fd);
}

/* Does the job and closes its file, beside another owner. Returns whether it met failure @n. */
static bool fail_in_job(job_t *job, int n)
{
	pid_t child = child_create_workload("launch", "loop");
	struct raw_group bystander = watch(child, 0);
	int fd, error;
	bool met;

	write_setting(countdown_of(getpid()), n);
	fd = open(PMC_DEVICE, O_RDWR);
	error = fd < 0 ? errno : job(fd, child);
	close(fd);
	met = !read_setting(countdown_of(getpid()));
	write_setting(countdown_of(getpid()), 0);

	if (error && !(met && (error == ENOMEM || error == EFAULT)))
		fail("failure %d: %s", n, strerror(error));
	child_finish(child);
	check_launch(&bystander, n, met);
	return met;
}

/* The hooks allocate in the task that forks or maps. */
static bool fail_in_target(int n)
{
	pid_t child = child_create_workload("launch", "loop");
	struct raw_group group = watch(child, PMC_F_PER_PROCESS | PMC_F_LOG_PROCEXIT);
	siginfo_t end;
	bool met;

	MUST(make_log(group.fd));
	write_setting(countdown_of(child), n);
	child_resume(child);
	CHECK(!waitid(P_PID, child, &end, WEXITED | WNOWAIT));
	met = !read_setting(countdown_of(child));
	child_finish(child);
	check_launch(&group, n, met);
	return met;
}

/* Without a job, the failures are the target's. */
static void fail_each_in_turn(job_t *job)
{
	int n = 1;

	while (job ? fail_in_job(job, n) : fail_in_target(n))
		n++;
	fprintf(stderr, "# %d points failed\n", n - 1);
	CHECK(n > 1);
	await_idle_driver();
}

TEST(counting_tasks)
{
	NEED_FAULTS();
	fail_each_in_turn(count_tasks);
}

TEST(counting_a_cpu)
{
	NEED_FAULTS();
	fail_each_in_turn(count_a_cpu);
}

TEST(reading_two_cpus)
{
	NEED_FAULTS();
	fail_each_in_turn(read_two_cpus);
}

TEST(disabling_a_row)
{
	NEED_FAULTS();
	fail_each_in_turn(disable_a_row);
}

TEST(reading_by_rdpmc)
{
	NEED_FAULTS();
	fail_each_in_turn(read_by_rdpmc);
}

TEST(sampling_a_child)
{
	NEED_FAULTS();
	fail_each_in_turn(sample);
}

TEST(following_a_target)
{
	NEED_FAULTS();
	fail_each_in_turn(NULL);
}

/* kmemleak finds what a failed load leaves behind, and the next load what it left registered. */
TEST(loading_the_module)
{
	int module = open(getenv("PMC_KO") ?: "", O_RDONLY), n = 0;
	bool met;

	NEED_FAULTS();
	do {
		int error;

		CHECK(!syscall(SYS_delete_module, "pmc", 0) || errno == ENOENT);
		write_setting(countdown_of(getpid()), ++n);
		error = syscall(SYS_finit_module, module, "", 0) ? errno : 0;
		met = !read_setting(countdown_of(getpid()));
		write_setting(countdown_of(getpid()), 0);
		EXPECT_TRUE(!error || (met && error == ENOMEM));
	} while (met);
	EXPECT_GT(n, 1);
	ASSERT_EQ(0, system("chgrp pmc /dev/pmc")); /* NOLINT(cert-env33-c) */
}

/* More than the driver keeps in reserve. */
#define CHILDREN 150

TEST(a_child_that_cannot_be_followed_spoils_the_count)
{
	struct raw_group group;

	NEED_FAULTS();
	group = started(DESCRIBE(open_device(), PMC_F_INHERIT, instructions()));
	set_fault("failslab", "probability", 100);
	for (int i = 0; i < CHILDREN; i++) {
		if (!fork())
			_exit(0);
		wait(NULL);
	}
	set_fault("failslab", "probability", 0);
	EXPECT_TRUE(group_read(&group).status & PMC_STATUS_SPOILED);
	EXPECT_GT(driver_stats(group.fd).out_tasks_lost, 0);
}

static void starve_a_while(void)
{
	set_fault("failslab", "probability", 5);
	sleep_ms(500);
	set_fault("failslab", "probability", 0);
}

TEST(a_storm_survives_random_failures)
{
	NEED_FAULTS();
	storm_run(&(struct storm){ .seed = parameter("PMC_SEED", 1),
				   .ops = parameter("PMC_OPS", 6000),
				   .scarcity = true,
				   .disturb = starve_a_while });
	await_idle_driver();
}

TEST_HARNESS_MAIN
