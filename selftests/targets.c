// SPDX-License-Identifier: GPL-2.0-only
/* Who is counted: threads, processes, children, and from when to when. */
#include <sched.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "support/ring.h"
#include "support/test.h"

static sem_t go, ready;
static pid_t helper_tid;

static void *work_when_told(void *unused)
{
	helper_tid = gettid();
	sem_post(&ready);
	sem_wait(&go);
	work(2);
	return unused;
}

/* A thread that exists now, and does two units of work in finish_helper(). */
static pthread_t start_helper(void)
{
	pthread_t helper;

	sem_init(&go, 0, 0);
	sem_init(&ready, 0, 0);
	MUST(pthread_create(&helper, NULL, work_when_told, NULL));
	sem_wait(&ready);
	return helper;
}

static void finish_helper(pthread_t helper)
{
	sem_post(&go);
	thread_join(helper);
}

TEST(a_process_is_all_its_threads_and_a_thread_is_one)
{
	struct raw_group process = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct raw_group self = ALLOCATE(process.fd, PMC_F_THREAD, instructions());
	struct raw_group other = ALLOCATE(process.fd, PMC_F_THREAD, instructions());
	pthread_t helper = start_helper();

	group_start(&process);
	group_start(&self);
	group_watch(&other, helper_tid);
	work(1);
	finish_helper(helper);
	thread_join(thread_working(4));

	EXPECT_WORK(1 + 2 + 4, group_count(&process, 0));
	EXPECT_WORK(1, group_count(&self, 0));
	EXPECT_WORK(2, group_count(&other, 0));
}

TEST(one_group_adds_up_several_targets)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	pid_t first = child_create(work_in_steps), second = child_create(work_in_steps);

	group_watch(&group, first);
	MUST(try_attach(&group, second));
	work(4);
	child_step(first);
	child_step(second);
	EXPECT_WORK(2, group_count(&group, 0));

	MUST(try_detach(&group, first));
	child_step(first);
	child_step(second);
	EXPECT_WORK(3, group_count(&group, 0));

	MUST(try_attach(&group, first));
	child_step(first);
	child_kill(first);
	child_kill(second);
	EXPECT_WORK(4, group_count(&group, 0));
}

static void work_2(void)
{
	work(2);
}

static void have_a_child_work_2(void)
{
	child_finish(child_create(work_2));
}

static void work_4_and_have_a_child_work_8(void)
{
	work(4);
	for (int i = 0; i < 4; i++)
		have_a_child_work_2();
}

static void keep_a_child_waiting(void)
{
	pid_t child = child_create(work_2);

	checkpoint();
	child_finish(child);
}

/* After its checkpoint: 1 unit itself, 2 in a present grandchild, 12 in future descendants. */
static void raise_a_family(void)
{
	pid_t present = child_create(keep_a_child_waiting);

	child_step(present);
	checkpoint();
	work(1);
	child_finish(present);
	child_finish(child_create(work_4_and_have_a_child_work_8));
}

TEST(inherit_takes_future_children_and_descendants_all)
{
	struct raw_group alone = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct raw_group inherit = ALLOCATE(alone.fd, PMC_F_INHERIT, instructions());
	struct raw_group descendants = ALLOCATE(alone.fd, PMC_F_DESCENDANTS, instructions());
	pid_t parent = child_create(raise_a_family);

	child_step(parent);
	group_watch(&alone, parent);
	group_watch(&inherit, parent);
	group_watch(&descendants, parent);
	child_finish(parent);

	EXPECT_WORK(1, group_count(&alone, 0));
	EXPECT_WORK(1 + 12, group_count(&inherit, 0));
	EXPECT_WORK(1 + 2 + 12, group_count(&descendants, 0));
}

TEST(detach_takes_the_descendants_along)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_INHERIT, instructions());
	uint64_t count;
	pid_t child;

	group_start(&group);
	child = child_create(work_in_steps);
	child_step(child);
	MUST(try_detach(&group, 0));
	count = group_count(&group, 0);
	child_step(child);
	have_a_child_work_2();

	EXPECT_WORK(1, count);
	EXPECT_EQ(count, group_count(&group, 0));
}

static pid_t *orphan;

static void leave_an_orphan(void)
{
	pid_t child = fork();

	if (!child) {
		checkpoint();
		work(1);
		_exit(0);
	}
	CHECK(waitpid(child, NULL, WUNTRACED) == child);
	*orphan = child;
}

/* The kernel soon gives the first target's memory to one of the next processes. */
TEST(detach_leaves_the_descendants_of_an_earlier_target)
{
	struct raw_group groups[16];
	pid_t first, later[ARRAY_SIZE(groups)];
	int fd = OPEN_PMU();

	orphan = shared_memory(sizeof(*orphan));
	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	pin_to_cpu(0);
	first = child_create(leave_an_orphan);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		groups[i] = ALLOCATE(fd, PMC_F_INHERIT, instructions());
		group_watch(&groups[i], first);
	}
	child_finish(first);
	sleep_ms(200);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		later[i] = child_create(work_2);
		MUST(try_attach(&groups[i], later[i]));
		MUST(try_detach(&groups[i], later[i]));
	}
	child_finish(*orphan);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		EXPECT_WORK(1, group_count(&groups[i], 0));
		child_kill(later[i]);
	}
}

static void work_then_exec_loop(void)
{
	work(1);
	checkpoint();
	execl(workload_path("loop"), "loop", NULL);
	fail("exec: %m");
}

TEST(start_on_exec_waits_whether_or_not_started)
{
	struct raw_group started = ALLOCATE(OPEN_PMU(), PMC_F_START_ON_EXEC, instructions());
	struct raw_group attached = ALLOCATE(started.fd, PMC_F_START_ON_EXEC, instructions());
	struct raw_group stopped = ALLOCATE(started.fd, PMC_F_START_ON_EXEC, instructions());
	struct raw_group at_once = ALLOCATE(started.fd, 0, instructions());
	pid_t child = child_create(work_then_exec_loop);

	group_watch(&started, child);
	MUST(try_attach(&attached, child));
	group_watch(&stopped, child);
	group_stop(&stopped);
	group_watch(&at_once, child);
	child_step(child);
	EXPECT_EQ(0, group_count(&started, 0));
	child_finish(child);

	EXPECT_COUNT(LOOP_INSTRUCTIONS, group_count(&started, 0));
	EXPECT_COUNT(LOOP_INSTRUCTIONS, group_count(&attached, 0));
	EXPECT_EQ(0, group_count(&stopped, 0));
	EXPECT_WORK(3, group_count(&at_once, 0));
}

static void *exec_loop(void *unused)
{
	execl(workload_path("loop"), "loop", NULL);
	fail("exec: %m");
	return unused;
}

static void exec_from_a_second_thread(void)
{
	pthread_t thread;

	MUST(pthread_create(&thread, NULL, exec_loop, NULL));
	thread_join(thread);
}

/* The kernel ends the first thread, and gives its id to the one that calls exec. */
TEST(a_process_is_followed_when_a_second_thread_execs)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_START_ON_EXEC, instructions());
	pid_t child = child_create(exec_from_a_second_thread);

	group_watch(&group, child);
	child_finish(child);
	EXPECT_COUNT(LOOP_INSTRUCTIONS, group_count(&group, 0));
}

static void churn_threads(void)
{
	for (;;) {
		pthread_t first = thread_working(1), second = thread_working(1);

		thread_join(first);
		thread_join(second);
	}
}

static void await_work(const struct raw_group *group)
{
	uint64_t goal = group_count(group, 0) + 4 * WORK_UNIT;

	CHECK(EVENTUALLY(group_count(group, 0) > goal));
}

/* From a pause on, a group that came late must gain just what one that was always there does. */
TEST(attach_and_detach_while_threads_come_and_go)
{
	struct raw_group always = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct raw_group late = ALLOCATE(open_device(), 0, instructions());
	pid_t child = child_create(churn_threads);

	group_watch(&always, child);
	child_resume(child);
	for (int round = 0; round < 5; round++) {
		uint64_t lead, kept;

		group_watch(&late, child);
		child_pause(child);
		lead = group_count(&always, 0) - group_count(&late, 0);
		child_resume(child);
		await_work(&always);
		child_pause(child);
		EXPECT_COUNT(lead, group_count(&always, 0) - group_count(&late, 0));

		child_resume(child);
		MUST(try_detach(&late, child));
		kept = group_count(&late, 0);
		await_work(&always);
		EXPECT_EQ(kept, group_count(&late, 0));
	}
	child_kill(child);
}

static void *end_when_told(void *unused)
{
	pin_to_cpu(1);
	helper_tid = gettid();
	sem_post(&ready);
	sem_wait(&go);
	return unused;
}

/* A record that outlived its thread would count the next task to have that address. */
TEST(attach_to_a_thread_that_is_exiting)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_THREAD | PMC_F_PER_THREAD,
					  instructions());
	struct pmc_task_count task;

	NEED_TWO_CPUS();
	pin_to_cpu(0);
	sem_init(&go, 0, 0);
	sem_init(&ready, 0, 0);
	for (int round = 0; round < 100; round++) {
		pthread_t thread;
		int error;

		MUST(pthread_create(&thread, NULL, end_when_told, NULL));
		sem_wait(&ready);
		group_watch(&group, helper_tid);
		sem_post(&go);
		do {
			error = try_attach(&group, helper_tid);
			if (error == EEXIST && round % 2)
				error = try_detach(&group, helper_tid);
		} while (!error || error == EEXIST);
		ASSERT_EQ(ESRCH, error);
		thread_join(thread);

		/* The join returns a moment before the exit is over. */
		while (!syscall(SYS_tgkill, getpid(), helper_tid, 0))
			sched_yield();
		ASSERT_EQ(0, driver_stats(group.fd).out_targets);
		ASSERT_EQ(1, group_read_tasks(&group, PMC_READTASKS_REAP, &task, 1));
		ASSERT_EQ(PMC_TASK_EXITED, task.flags);
	}
}

static int shared_file;

/* Closing a log waits for the other CPUs, so this is nearly always inside an op. */
static void keep_the_file_busy(void)
{
	for (;;) {
		try_configure_log(shared_file, getpagesize());
		try_log_op(shared_file, PMC_OP_CLOSELOG);
	}
}

TEST(a_bound_file_gives_the_pmu_back_while_a_child_uses_it)
{
	struct pmc_op_bind bind = { .size = sizeof(bind) };

	shared_file = OPEN_PMU();
	for (int round = 0; round < 3; round++) {
		struct raw_group group = ALLOCATE(shared_file, 0, instructions());
		pid_t child = child_create(keep_the_file_busy);
		uint64_t count;

		MUST(call(shared_file, PMC_OP_BIND, &bind));
		child_resume(child);
		sleep_ms(50);
		close(dup(shared_file));
		EXPECT_NE(0, try_count(&group, 0, &count));
		EXPECT_EQ(0, try_perf_event());
		child_kill(child);
	}
}

TEST(a_count_stays_exact_while_another_owner_comes_and_goes)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_START_ON_EXEC | PMC_F_INHERIT,
					  instructions());
	pid_t child = child_create_workload("launch", "threads");

	group_watch(&group, child);
	child_resume(child);
	do {
		struct raw_group visitor = ALLOCATE(open_device(), PMC_F_DESCENDANTS, branches());

		group_watch(&visitor, getpid());
		close(visitor.fd);
	} while (!waitpid(child, NULL, WNOHANG));
	EXPECT_COUNT(LAUNCH_PARENT_INSTRUCTIONS + LAUNCH_CHILD_INSTRUCTIONS + THREADS_INSTRUCTIONS,
		     group_count(&group, 0));
}

TEST_HARNESS_MAIN
