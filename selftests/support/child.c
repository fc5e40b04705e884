// SPDX-License-Identifier: GPL-2.0-only
#include <grp.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/pmc.h>

#include "check.h"
#include "child.h"

static void *work_and_end(void *units)
{
	work((int)(intptr_t)units);
	return NULL;
}

pthread_t thread_working(int units)
{
	pthread_t thread;

	MUST(pthread_create(&thread, NULL, work_and_end, (void *)(intptr_t)units));
	return thread;
}

void thread_join(pthread_t thread)
{
	MUST(pthread_join(thread, NULL));
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

static int await_child(pid_t child, int options)
{
	int status;

	CHECK(waitpid(child, &status, options) == child);
	return status;
}

static void await_stop(pid_t child)
{
	int status = await_child(child, WUNTRACED);

	if (!WIFSTOPPED(status))
		fail("child %d ended early, with wait status %#x", child, status);
}

/* Like fork(), but the child stops at once. */
static pid_t fork_stopped(void)
{
	pid_t child = fork();

	CHECK(child >= 0);
	if (child) {
		await_stop(child);
	} else {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		checkpoint();
	}
	return child;
}

pid_t child_create(void (*body)(void))
{
	pid_t child = fork_stopped();

	if (child)
		return child;
	body();
	_exit(0);
}

char *workload_path(const char *name)
{
	char self[PATH_MAX] = "", *path;

	CHECK(readlink("/proc/self/exe", self, sizeof(self) - 1) > 0);
	CHECK(asprintf(&path, "%s/workloads/%s", dirname(self), name) > 0);
	return path;
}

pid_t child_create_workload(const char *name, const char *argument)
{
	pid_t child = fork_stopped();

	if (child)
		return child;
	execl(workload_path(name), name, argument ? workload_path(argument) : NULL, NULL);
	fail("cannot execute the workload %s: %m", name);
}

void work_in_steps(void)
{
	for (;;) {
		work(1);
		checkpoint();
	}
}

void work_forever(void)
{
	for (;;)
		work(1);
}

void checkpoint(void)
{
	CHECK(!raise(SIGSTOP));
}

void child_resume(pid_t child)
{
	CHECK(!kill(child, SIGCONT));
}

void child_pause(pid_t child)
{
	CHECK(!kill(child, SIGSTOP));
	await_stop(child);
}

void child_step(pid_t child)
{
	child_resume(child);
	await_stop(child);
}

void child_finish(pid_t child)
{
	int status;

	child_resume(child);
	status = await_child(child, 0);
	if (status)
		fail("child %d failed, with wait status %#x", child, status);
}

void child_kill(pid_t child)
{
	int status;

	CHECK(!kill(child, SIGKILL));
	status = await_child(child, 0);
	if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
		fail("child %d ended early, with wait status %#x", child, status);
}

void join_device_group(void)
{
	struct stat device;

	CHECK(!stat(PMC_DEVICE, &device));
	CHECK(!setgroups(1, &device.st_gid));
}

void become_member(uid_t user)
{
	join_device_group();
	CHECK(!setresgid(user, user, user));
	CHECK(!setresuid(user, user, user));

	/* The change of user reset both. */
	prctl(PR_SET_DUMPABLE, 1);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}
