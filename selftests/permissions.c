// SPDX-License-Identifier: GPL-2.0-only
/* A user sees only their own work. Root runs this, and turns into each kind of user. */
#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include <linux/capability.h>
#include <linux/sched.h>

#include "record/log.h"
#include "support/identities.h"
#include "support/rows.h"
#include "support/test.h"

#define BOTH_RINGS	    (PMC_CAP_USER | PMC_CAP_SYSTEM)
#define NEED_ROOT_AND_PMU() (NEED_ROOT(), NEED_PMU())

static int open_as_member(void)
{
	become_member(ALICE);
	return open_device();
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

/* Success if @allowed, else EPERM with @reason. */
#define EXPECT_VERDICT(allowed, reason, group, call)                                  \
	do {                                                                          \
		EXPECT_EQ((allowed) ? 0 : EPERM, call);                               \
		EXPECT_EQ((allowed) ? 0 : (reason), (int)(group).request.out_reason); \
	} while (0)

static void expect_privilege(struct __test_metadata *_metadata, int fd, bool privileged)
{
	struct raw_group kernel = DESCRIBE(fd, 0, instructions(),
					   in_rings(PMC_SELECT_OS, instructions()));
	struct raw_group faults = DESCRIBE(fd, 0, soft_event(PMC_SOFT_PAGE_FAULTS | PMC_SELECT_OS));
	struct raw_group cpu = on_cpu(0, DESCRIBE(fd, 0, instructions()));

	EXPECT_EQ(privileged, !!(cpu_info(fd).out_flags & PMC_INFO_PRIVILEGED));
	EXPECT_VERDICT(privileged, PMC_REASON_KERNEL_MODE, kernel, try_allocate(&kernel));
	EXPECT_EQ(privileged ? 0 : 2, kernel.request.out_culprits);
	EXPECT_VERDICT(privileged, PMC_REASON_KERNEL_MODE, faults, try_allocate(&faults));
	EXPECT_VERDICT(privileged || read_setting(SYSPMCS_SETTING), PMC_REASON_SYSTEM_MODE, cpu,
		       try_allocate(&cpu));
	EXPECT_EQ(privileged ? BOTH_RINGS : PMC_CAP_USER,
		  ALLOCATE(fd, 0, in_rings(0, instructions())).events[0].out_rings);
}

static void expect_target(struct __test_metadata *_metadata, int fd, pid_t target, bool allowed)
{
	for (int thread = 0; thread < 2; thread++) {
		struct raw_group group = ALLOCATE(fd, thread ? PMC_F_THREAD : 0, instructions());

		EXPECT_VERDICT(allowed, PMC_REASON_TARGET, group, try_attach(&group, target));
	}
}

/* Millions of instructions in the kernel, and few outside. */
static void call_the_kernel(void)
{
	for (int i = 0; i < 100; i++)
		CHECK(!access("/proc/self/stat", R_OK));
}

static bool shows_the_kernel(const struct perf_event_header *sample)
{
	const uint64_t *words = (const uint64_t *)sample;
	bool shows = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;

	/* The identifier, the IP, the task, the chain's length, and the chain. */
	for (uint64_t i = 0; i < words[4]; i++)
		shows |= words[5 + i] < (uint64_t)PERF_CONTEXT_MAX &&
			 is_kernel_address(words[5 + i]);
	return shows || is_kernel_address(words[2]);
}

TEST_F(as, the_kernel_and_whole_cpus_need_privilege)
{
	const struct perf_event_header *sample;
	struct raw_group counter, sampler;
	int samples = 0, of_the_kernel = 0;
	struct raw_ring ring;

	BECOME(variant->who);
	counter = DESCRIBE(open_device(), 0, instructions());
	sampler = sampling(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
			   DESCRIBE(counter.fd, 0, every(PERIOD / 7, in_rings(0, instructions()))));
	ring = ring_open(counter.fd, 16 * getpagesize());
	counter = started(counter);
	sampler = started(sampler);
	call_the_kernel();
	work(1);
	group_stop(&sampler);
	group_stop(&counter);

	EXPECT_WORK(1, group_count(&counter, 0));
	EXPECT_EQ(self->privileged, group_count(&sampler, 0) > most_work(1));
	for (; (sample = ring_next(&ring, PERF_RECORD_SAMPLE)); samples++) {
		of_the_kernel += shows_the_kernel(sample);
		ASSERT_EQ((uint64_t)gettid() << 32 | getpid(), ((const uint64_t *)sample)[3]);
	}
	EXPECT_LT(10, samples);
	EXPECT_EQ(self->privileged, of_the_kernel > 0);
	group_release(&sampler);
	expect_privilege(_metadata, counter.fd, self->privileged);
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

static pid_t child_at_checkpoint(void (*body)(void))
{
	pid_t child = child_create(body);

	child_step(child);
	return child;
}

TEST_F(as, a_target_must_be_the_callers_to_read)
{
	pid_t roots = child_create(work_in_steps), bobs = child_at_checkpoint(be_bob), own;
	struct pmc_task_count task;
	struct raw_group group;
	pid_t secretive;

	BECOME(variant->who);
	secretive = child_at_checkpoint(keep_secrets);
	own = child_create(work_in_steps);
	group = ALLOCATE(open_device(), PMC_F_PER_PROCESS, instructions());
	expect_target(_metadata, group.fd, roots, self->privileged);
	expect_target(_metadata, group.fd, bobs, self->privileged);
	expect_target(_metadata, group.fd, secretive, self->privileged);
	if (variant->who == PIDNS_MEMBER)
		EXPECT_EQ(ESRCH, try_attach(&group, self->outer_pid));

	group_watch(&group, own);
	child_step(own);
	ASSERT_EQ(1, group_read_tasks(&group, 0, &task, 1));
	EXPECT_EQ(own, task.pid);
	EXPECT_EQ(getpid(), task.ppid);
	EXPECT_WORK(1, task.values[0]);

	group = started(DESCRIBE(group.fd, PMC_F_DESCENDANTS, instructions()));
	child_step(own);
	child_step(bobs);
	child_step(secretive);
	EXPECT_WORK(self->privileged ? 3 : 1, group_read(&group).values[0]);
	EXPECT_EQ(self->privileged ? 0 : PMC_STATUS_PARTIAL, group_read(&group).status);
}

static int open_as_alice_would(void)
{
	int fd;

	join_device_group();
	CHECK(!seteuid(ALICE));
	fd = open_device();
	CHECK(!seteuid(0));
	return fd;
}

TEST_F(as, a_passed_descriptor_needs_privilege_at_both_ends)
{
	pid_t roots = child_create(work_in_steps);
	int from_root = open_device(), from_alice = open_as_alice_would();
	struct raw_group user = ALLOCATE(from_root, 0, instructions());
	struct raw_group in_use = started(DESCRIBE(from_root, 0, instructions()));
	struct raw_group kernel = ALLOCATE(from_root, 0, in_rings(PMC_SELECT_OS, instructions()));

	BECOME(variant->who);
	expect_privilege(_metadata, from_alice, false);
	expect_privilege(_metadata, from_root, self->privileged);
	expect_target(_metadata, from_root, roots, self->privileged);

	/* Nor do the groups that came with it keep any. */
	EXPECT_VERDICT(self->privileged, PMC_REASON_TARGET, user, try_attach(&user, roots));
	EXPECT_VERDICT(self->privileged, PMC_REASON_TARGET, in_use, try_attach(&in_use, roots));
	EXPECT_VERDICT(self->privileged, PMC_REASON_KERNEL_MODE, kernel, try_attach(&kernel, 0));
	EXPECT_EQ(0, try_attach(&user, 0));
}

/* SECURE changes no id and gives no capability, like an LSM's change of domain. */
enum program { PLAIN, SETUID, CAPABLE, SECURE, PROGRAMS };

/* A copy of the workload that has no name to be left behind under. */
static int open_program(enum program kind)
{
	struct vfs_cap_data caps = { .magic_etc = VFS_CAP_REVISION_2 | VFS_CAP_FLAGS_EFFECTIVE };
	int original = open(workload_path("loop"), O_RDONLY);
	int copy = open("/tmp", O_TMPFILE | O_WRONLY, 0700), fd;
	char path[32];

	CHECK(original >= 0 && copy >= 0);
	CHECK(sendfile(copy, original, NULL, 1 << 20) > 0);
	CHECK(!fchown(copy, BOB, BOB) && !fchmod(copy, kind == SETUID ? 04755 : 0755));
	caps.data[0].permitted = kind == CAPABLE ? CAP_TO_MASK(CAP_NET_RAW) : 0;
	if (kind == CAPABLE || kind == SECURE)
		CHECK(!fsetxattr(copy, "security.capability", &caps, sizeof(caps), 0));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	fd = open(path, O_RDONLY);
	close(copy);
	return fd;
}

static int program;

static void work_then_exec(void)
{
	char *const arguments[] = { "loop", NULL };

	work(1);
	fexecve(program, arguments, environ);
	fail("exec: %m");
}

static int count_mappings(int fd, struct raw_ring *ring)
{
	int n = 0;

	MUST(try_log_op(fd, PMC_OP_FLUSHLOG));
	while (ring_next(ring, PERF_RECORD_MMAP2))
		n++;
	return n;
}

TEST_F(as, an_exec_that_gains_privilege_is_followed_only_with_privilege)
{
	int programs[PROGRAMS], fd, mappings = 0;
	struct raw_group roots;
	struct raw_ring ring;
	struct statvfs tmp;

	NEED(!statvfs("/tmp", &tmp) && !(tmp.f_flag & (ST_NOSUID | ST_NOEXEC)), "setuid in /tmp");
	for (int kind = 0; kind < PROGRAMS; kind++)
		programs[kind] = open_program(kind);
	roots = started(DESCRIBE(open_device(), PMC_F_INHERIT, instructions()));
	BECOME(variant->who);
	fd = open_device();
	ring = ring_open(fd, getpagesize());

	for (int kind = 0; kind < PROGRAMS; kind++) {
		struct raw_group group = ALLOCATE(fd, PMC_F_LOG_PROCEXIT, instructions());
		/* Root of a namespace that does not know BOB has nothing to gain. */
		bool followed = self->privileged || kind == PLAIN || variant->who == USERNS_ROOT;
		uint64_t before = group_count(&roots, 0);
		pid_t child;
		int seen;

		program = programs[kind];
		child = child_create(work_then_exec);
		group_watch(&group, child);
		child_finish(child);
		EXPECT_WORK(3, group_count(&roots, 0) - before);
		EXPECT_WORK(followed ? 3 : 1, group_count(&group, 0));
		EXPECT_EQ(followed ? 0 : PMC_STATUS_PARTIAL, group_read(&group).status);

		seen = count_mappings(fd, &ring);
		mappings = kind == PLAIN ? seen : mappings;
		EXPECT_EQ(followed ? mappings : 0, seen);
	}
	/* The program and the vDSO, and on i386 whatever is readable. */
	EXPECT_LE(2, mappings);
	EXPECT_EQ(0, group_read(&roots).status);
}

/* For a child and the test to share. */
static pid_t *shared_pid;

/* Stays root, which may choose a child's PID. */
static void reuse_a_pid(void)
{
	struct clone_args args = { .exit_signal = SIGCHLD,
				   .set_tid = (uintptr_t)shared_pid,
				   .set_tid_size = 1 };
	long child = syscall(SYS_clone3, &args, sizeof(args));

	if (!child) {
		work(2);
		_exit(0);
	}
	CHECK(child == *shared_pid && waitpid(*shared_pid, NULL, 0) == child);
}

TEST_F(as, a_reused_pid_is_not_counted)
{
	const uint32_t flags[] = { 0, PMC_F_THREAD, PMC_F_INHERIT | PMC_F_PER_THREAD };
	struct raw_group groups[ARRAY_SIZE(flags)];
	pid_t helper;
	int fd;

	shared_pid = shared_memory(sizeof(*shared_pid));
	helper = child_create(reuse_a_pid);
	BECOME(variant->who);
	*shared_pid = child_create(work_in_steps);
	fd = open_device();
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		groups[i] = ALLOCATE(fd, flags[i], instructions());
		group_watch(&groups[i], *shared_pid);
	}
	child_step(*shared_pid);
	child_kill(*shared_pid);
	/* The driver knows a task by its address, which is reused too. */
	EXPECT_EQ(0, driver_stats(fd).out_targets);

	child_finish(helper);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		EXPECT_WORK(1, group_count(&groups[i], 0));
}

static pthread_barrier_t barrier;

static void *stay_root(void *unused)
{
	*shared_pid = gettid();
	pthread_barrier_wait(&barrier);
	pause();
	return unused;
}

/* The bare system calls change only the calling thread. */
static void have_threads_of_two_users(void)
{
	pthread_t thread;

	MUST(pthread_barrier_init(&barrier, NULL, 2));
	MUST(pthread_create(&thread, NULL, stay_root, NULL));
	pthread_barrier_wait(&barrier);
	CHECK(!syscall(SYS_setresgid, ALICE, ALICE, ALICE));
	CHECK(!syscall(SYS_setresuid, ALICE, ALICE, ALICE));
	prctl(PR_SET_DUMPABLE, 1);
	checkpoint();
}

TEST(a_thread_is_judged_by_its_own_user)
{
	struct raw_group group;
	pid_t child;

	NEED_ROOT_AND_PMU();
	shared_pid = shared_memory(sizeof(*shared_pid));
	child = child_at_checkpoint(have_threads_of_two_users);
	group = ALLOCATE(open_as_member(), PMC_F_THREAD, instructions());
	EXPECT_EQ(0, try_attach(&group, child));
	expect_target(_metadata, group.fd, *shared_pid, false);
	group = ALLOCATE(group.fd, 0, instructions());
	EXPECT_EQ(EPERM, try_attach(&group, child));
	child_kill(child);
}

TEST_HARNESS_MAIN
