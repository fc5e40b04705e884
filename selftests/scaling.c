// SPDX-License-Identifier: GPL-2.0-only
/* The driver's memory and instructions grow no faster than the threads. See docs/promises.md. */
#include <glob.h>
#include <sys/param.h>

#include "support/crowd.h"
#include "support/test.h"

#define MANY 10000

enum figure { BYTES, ATTACH, START_STOP, READ, READTASKS, RELEASE, EXIT, FIGURES };

static const char *const names[FIGURES] = { "bytes",	 "attach",  "start+stop", "read",
					    "READTASKS", "release", "exit" };

FIXTURE(growth)
{
	int fd;
	struct raw_group group;
	uint32_t ids[MANY];
	int ngroups;
};

FIXTURE_VARIANT(growth)
{
	uint32_t flags;
	bool group_each; /* beside one for the process */
};

/* clang-format off */
FIXTURE_VARIANT_ADD(growth, process) { 0 };
FIXTURE_VARIANT_ADD(growth, tallies) { PMC_F_PER_THREAD };
FIXTURE_VARIANT_ADD(growth, target_each) { PMC_F_THREAD | PMC_F_PER_THREAD | PMC_F_DESCENDANTS };
FIXTURE_VARIANT_ADD(growth, group_each) { PMC_F_THREAD, true };
/* clang-format on */

FIXTURE_SETUP(growth)
{
	NEED_LAB();
	self->fd = OPEN_PMU();
	/* The threads inherit this, so that one CPU does all the work. */
	pin_to_cpu(0);
	/* Taking the PMU and hooking in are not what is measured. */
	ALLOCATE(self->fd, 0, instructions());
}

FIXTURE_TEARDOWN(growth)
{
}

/* The bytes of all kmalloc() objects, once RCU has freed what it was given. */
static int64_t kernel_bytes(void)
{
	int64_t bytes = 0, objects, size;
	char line[256];
	glob_t caches;
	FILE *slabs;

	sleep_ms(500);
	/* A slab that a CPU holds counts as full. */
	CHECK(!glob("/sys/kernel/slab/kmalloc-*/shrink", 0, NULL, &caches));
	for (size_t i = 0; i < caches.gl_pathc; i++)
		write_setting(caches.gl_pathv[i], 1);
	globfree(&caches);

	slabs = fopen("/proc/slabinfo", "r");
	CHECK(slabs);
	while (fgets(line, sizeof(line), slabs)) {
		char *field = strchr(line, ' ');

		if (strncmp(line, "kmalloc-", strlen("kmalloc-")) != 0)
			continue;
		objects = strtoll(field, &field, 10);
		strtoll(field, &field, 10);
		size = strtoll(field, &field, 10);
		bytes += objects * size;
	}
	fclose(slabs);
	return bytes;
}

static int64_t kernel_instructions(void)
{
	return (int64_t)(lab_truth(LAB_KERNEL_INSTRUCTIONS) - lab_truth(LAB_WAITING_INSTRUCTIONS));
}

#define COST(job)                                       \
	({                                              \
		int64_t before = kernel_instructions(); \
		job;                                    \
		kernel_instructions() - before;         \
	})

/* The best of three, as a timer tick costs more than some of these jobs. */
#define LEAST_COST(job)                                                           \
	({                                                                        \
		int64_t first = COST(job), second = COST(job), third = COST(job); \
		MIN(first, MIN(second, third));                                   \
	})

static void attach(FIXTURE_DATA(growth) * self, const FIXTURE_VARIANT(growth) * variant,
		   const pid_t *tids, int n)
{
	self->group = DESCRIBE(self->fd, variant->flags, instructions());
	self->ngroups = 0;
	for (int i = 0; i < (variant->flags & PMC_F_THREAD ? n : 1); i++) {
		if (!i || variant->group_each) {
			MUST(try_allocate(&self->group));
			self->ids[self->ngroups++] = self->group.id;
		}
		MUST(try_attach(&self->group, tids[i]));
	}
}

static void on_each_group(FIXTURE_DATA(growth) * self, void (*op)(const struct raw_group *group))
{
	for (int i = 0; i < self->ngroups; i++) {
		self->group.id = self->ids[i];
		op(&self->group);
	}
}

static void start_and_stop(const struct raw_group *group)
{
	group_start(group);
	group_stop(group);
}

static void read_whole(const struct raw_group *group)
{
	CHECK(!group_read(group).status);
}

static void measure(FIXTURE_DATA(growth) * self, const FIXTURE_VARIANT(growth) * variant, int n,
		    int64_t *figures)
{
	static struct pmc_task_count tasks[MANY];
	struct raw_group beside = ALLOCATE(self->fd, 0, branches());
	const pid_t *tids = crowd_create(n);
	int64_t bytes = kernel_bytes();

	if (variant->group_each)
		group_watch(&beside, tids[0]);
	figures[ATTACH] = COST(attach(self, variant, tids, n));
	figures[BYTES] = kernel_bytes() - bytes;
	CHECK(driver_stats(self->fd).out_targets == (variant->flags & PMC_F_THREAD ? n + 1U : 1));
	figures[START_STOP] = LEAST_COST(on_each_group(self, start_and_stop));
	figures[READ] = LEAST_COST(on_each_group(self, read_whole));
	if (variant->flags & PMC_F_PER_THREAD)
		figures[READTASKS] =
			LEAST_COST(CHECK(group_read_tasks(&self->group, 0, tasks, n) == n));
	figures[RELEASE] = COST(on_each_group(self, group_release));

	attach(self, variant, tids, n);
	on_each_group(self, group_start);
	figures[EXIT] = COST(child_kill(tids[0]));
	CHECK(driver_stats(self->fd).out_targets == 0);
	on_each_group(self, group_release);
	group_release(&beside);
}

/* Ten times the threads may cost 15 times as much, and a few ticks. A square would be 100. */
TEST_F(growth, is_linear)
{
	int64_t few[FIGURES] = { 0 }, many[FIGURES] = { 0 };
	/* Its cost grows with the heap, so such a kernel only has to report nothing. */
	bool has_kmemleak = !access("/sys/kernel/debug/kmemleak", F_OK);
	int n = has_kmemleak ? MANY / 10 : MANY;

	measure(self, variant, n / 10, few);
	measure(self, variant, n, many);
	printf("# %-10s %10d %10d\n", "threads", n / 10, n);
	for (int i = 0; i < FIGURES; i++) {
		printf("# %-10s %10jd %10jd\n", names[i], (intmax_t)few[i], (intmax_t)many[i]);
		fflush(stdout);
		if (!has_kmemleak)
			EXPECT_GE(llabs(few[i]) * 15 + 100000, many[i]);
	}
}

TEST_HARNESS_MAIN
