// SPDX-License-Identifier: GPL-2.0-only
/* A user sees only their own work. Root runs this, and turns into ordinary users. */
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include <linux/capability.h>

#include "support/test.h"

#define BOTH_RINGS	    (PMC_CAP_USER | PMC_CAP_SYSTEM)
#define NEED_ROOT_AND_PMU() (NEED_ROOT(), NEED_PMU())

static int open_as_member(void)
{
	become_member(ALICE);
	return open_device();
}

static void expect_user_mode_only(struct __test_metadata *_metadata, int fd)
{
	struct raw_group kernel = DESCRIBE(fd, 0, instructions(),
					   core_event(SELECT_INSTRUCTIONS | PMC_SELECT_OS));

	EXPECT_EQ(0, cpu_info(fd).out_flags & PMC_INFO_PRIVILEGED);
	EXPECT_EQ(EPERM, try_allocate(&kernel));
	EXPECT_EQ(PMC_REASON_KERNEL_MODE, kernel.request.out_reason);
	EXPECT_EQ(2, kernel.request.out_culprits);
	EXPECT_EQ(PMC_CAP_USER,
		  ALLOCATE(fd, 0, core_event(SELECT_INSTRUCTIONS)).events[0].out_rings);
}

TEST(an_outsider_cannot_open_the_device)
{
	struct stat device;

	NEED_ROOT();
	ASSERT_EQ(0, stat(PMC_DEVICE, &device));
	EXPECT_EQ(S_IFCHR | 0660, device.st_mode);
	ASSERT_EQ(0, setgroups(0, NULL));
	ASSERT_EQ(0, setgid(ALICE));
	ASSERT_EQ(0, setuid(ALICE));
	EXPECT_EQ(-1, open(PMC_DEVICE, O_RDONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST(a_member_counts_user_mode_only)
{
	struct raw_group group, faults;

	NEED_ROOT_AND_PMU();
	group = ALLOCATE(open_as_member(), 0, core_event(SELECT_INSTRUCTIONS));
	expect_user_mode_only(_metadata, group.fd);
	faults = DESCRIBE(group.fd, 0, soft_event(PMC_SOFT_PAGE_FAULTS | PMC_SELECT_OS));
	EXPECT_EQ(EPERM, try_allocate(&faults));

	/* Millions of instructions in the kernel, and few outside. */
	group_start(&group);
	for (int i = 0; i < 2000; i++)
		CHECK(!access("/proc/self/stat", R_OK));
	work(1);
	EXPECT_WORK(1, group_count(&group, 0));
}

TEST(a_member_cannot_see_the_sibling_cpu)
{
	struct raw_group group;

	NEED_ROOT_AND_PMU();
	group = DESCRIBE(open_device(), 0,
			 core_event(SELECT_INSTRUCTIONS | PMC_SELECT_USR | PMC_SELECT_ANYTHREAD));
	NEED(try_allocate(&group) != EINVAL, "Intel's AnyThread");
	group.fd = open_as_member();
	EXPECT_EQ(EPERM, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_OTHER_CPUS, group.request.out_reason);
}

static void keep_only_cap_perfmon(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { 0 };

	CHECK(!prctl(PR_SET_KEEPCAPS, 1));
	become_member(ALICE);
	sets[CAP_TO_INDEX(CAP_PERFMON)].effective = CAP_TO_MASK(CAP_PERFMON);
	sets[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	CHECK(!syscall(SYS_capset, &header, sets));
}

TEST(cap_perfmon_is_enough_for_everything)
{
	pid_t roots = child_create(work_in_steps);
	struct raw_group group;

	NEED_ROOT_AND_PMU();
	keep_only_cap_perfmon();
	group = ALLOCATE(open_device(), 0, core_event(SELECT_INSTRUCTIONS));
	EXPECT_NE(0, cpu_info(group.fd).out_flags & PMC_INFO_PRIVILEGED);
	EXPECT_EQ(BOTH_RINGS, group.events[0].out_rings);
	EXPECT_EQ(0, try_attach(&group, roots));
}

static void be_bob(void)
{
	become_member(BOB);
	work_in_steps();
}

static void keep_secrets(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	work_in_steps();
}

static void expect_refused_target(struct __test_metadata *_metadata, int fd, pid_t target)
{
	for (int thread = 0; thread < 2; thread++) {
		struct raw_group group = ALLOCATE(fd, thread ? PMC_F_THREAD : 0, instructions());

		EXPECT_EQ(EPERM, try_attach(&group, target));
		EXPECT_EQ(PMC_REASON_TARGET, group.request.out_reason);
	}
}

static pid_t child_at_checkpoint(void (*body)(void))
{
	pid_t child = child_create(body);

	child_step(child);
	return child;
}

TEST(a_member_attaches_only_to_what_they_may_read)
{
	pid_t roots, bobs, own;
	struct raw_group group;

	NEED_ROOT_AND_PMU();
	roots = child_create(work_in_steps);
	bobs = child_at_checkpoint(be_bob);
	group = ALLOCATE(open_as_member(), 0, instructions());
	expect_refused_target(_metadata, group.fd, roots);
	expect_refused_target(_metadata, group.fd, bobs);
	expect_refused_target(_metadata, group.fd, child_at_checkpoint(keep_secrets));

	own = child_create(work_in_steps);
	group_watch(&group, own);
	child_step(own);
	EXPECT_WORK(1, group_count(&group, 0));
}

TEST(descendants_leaves_out_what_the_member_may_not_read)
{
	struct raw_group group;
	pid_t secretive;

	NEED_ROOT_AND_PMU();
	group = ALLOCATE(open_as_member(), PMC_F_DESCENDANTS, instructions());
	secretive = child_at_checkpoint(keep_secrets);
	group_start(&group);
	child_step(secretive);
	EXPECT_WORK(0, group_read(&group).values[0]);
	EXPECT_EQ(PMC_STATUS_PARTIAL, group_read(&group).status);
}

TEST(a_descriptor_from_root_gives_no_privilege)
{
	pid_t roots = child_create(work_in_steps);
	int fd;

	NEED_ROOT_AND_PMU();
	fd = open_device();
	become_member(ALICE);
	expect_user_mode_only(_metadata, fd);
	expect_refused_target(_metadata, fd, roots);
}

TEST(groups_from_root_give_no_privilege)
{
	pid_t roots = child_create(work_in_steps);
	struct raw_group user, kernel;

	NEED_ROOT_AND_PMU();
	user = ALLOCATE(open_device(), 0, instructions());
	kernel = ALLOCATE(user.fd, 0, core_event(SELECT_INSTRUCTIONS | PMC_SELECT_OS));
	become_member(ALICE);
	EXPECT_EQ(EPERM, try_attach(&user, roots));
	EXPECT_EQ(EPERM, try_attach(&kernel, 0));
	EXPECT_EQ(0, try_attach(&user, 0));
}

TEST(root_gives_a_members_descriptor_no_privilege)
{
	int fd;

	NEED_ROOT_AND_PMU();
	join_device_group();
	ASSERT_EQ(0, seteuid(ALICE));
	fd = open_device();
	ASSERT_EQ(0, seteuid(0));
	expect_user_mode_only(_metadata, fd);
}

static int setuid_loop;

/* A copy of the workload that runs as BOB, and has no name to be left behind under. */
static int open_setuid_loop(void)
{
	int original = open(workload_path("loop"), O_RDONLY);
	int copy = open("/tmp", O_TMPFILE | O_WRONLY, 0700), fd;
	char path[32];

	CHECK(original >= 0 && copy >= 0);
	CHECK(sendfile(copy, original, NULL, 1 << 20) > 0);
	CHECK(!fchown(copy, BOB, BOB) && !fchmod(copy, 04755));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	fd = open(path, O_RDONLY);
	close(copy);
	return fd;
}

static void work_then_gain_privilege(void)
{
	char *const arguments[] = { "loop", NULL };

	work(1);
	fexecve(setuid_loop, arguments, environ);
	fail("exec: %m");
}

TEST(a_setuid_exec_ends_a_members_count_but_not_roots)
{
	struct raw_group roots, members;
	struct statvfs tmp;
	pid_t child;

	NEED_ROOT_AND_PMU();
	NEED(!statvfs("/tmp", &tmp) && !(tmp.f_flag & (ST_NOSUID | ST_NOEXEC)), "setuid in /tmp");
	setuid_loop = open_setuid_loop();
	roots = ALLOCATE(open_device(), PMC_F_INHERIT | PMC_F_START_ON_EXEC, instructions());
	group_start(&roots);

	members = ALLOCATE(open_as_member(), 0, instructions());
	child = child_create(work_then_gain_privilege);
	group_watch(&members, child);
	child_finish(child);
	group_stop(&roots);

	EXPECT_WORK(1, group_count(&members, 0));
	EXPECT_EQ(PMC_STATUS_PARTIAL, group_read(&members).status);
	EXPECT_WORK(2, group_count(&roots, 0));
	EXPECT_EQ(0, group_read(&roots).status);
}

TEST(root_of_a_user_namespace_has_no_privilege)
{
	pid_t roots = child_create(work_in_steps);
	int fd;

	NEED_ROOT_AND_PMU();
	become_member(ALICE);
	NEED(!unshare(CLONE_NEWUSER), "unprivileged user namespaces");
	fd = open_device();
	expect_user_mode_only(_metadata, fd);
	expect_refused_target(_metadata, fd, roots);
}

static pid_t outside_pid;

static void count_inside_the_namespace(void)
{
	struct raw_group group = ALLOCATE(open_as_member(), PMC_F_PER_PROCESS, instructions());
	pid_t child = child_create(work_in_steps);
	struct pmc_task_count task;

	CHECK(child == 2);
	CHECK(try_attach(&group, outside_pid) == ESRCH);
	group_watch(&group, child);
	child_step(child);
	CHECK(group_read_tasks(&group, 0, &task, 1) == 1);
	CHECK(task.pid == 2 && task.ppid == 1);
	CHECK(task.values[0] >= least_work(1));
}

TEST(pids_are_in_the_callers_namespace)
{
	int status;
	pid_t init;

	NEED_ROOT_AND_PMU();
	outside_pid = getpid();
	NEED(!unshare(CLONE_NEWPID), "PID namespaces");

	/* Not child_create(): a namespace's first process cannot stop itself. */
	init = fork();
	if (!init) {
		count_inside_the_namespace();
		_exit(0);
	}
	ASSERT_EQ(init, waitpid(init, &status, 0));
	EXPECT_EQ(0, status);
}

TEST_HARNESS_MAIN
