// SPDX-License-Identifier: GPL-2.0-only
/* Starts a storm's processes, kills one now and then, and checks that nothing is left. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/rows.h"
#include "parts.h"

#define OPS_BETWEEN_KILLS 1500

enum role { OWNER, TARGET, WITNESS };

struct actor {
	enum role role;
	uid_t user;
	pid_t pid;
};

static struct actor actors[] = {
	{ .role = WITNESS }, { .role = OWNER },
	{ .role = OWNER },   { .role = OWNER, .user = ALICE },
	{ .role = TARGET },  { .role = TARGET, .user = ALICE },
};

_Thread_local uint64_t dice_state;
struct board *board;
static struct file *inherited;

static void play(const struct actor *actor)
{
	if (actor->user)
		become_member(actor->user);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (actor->role == OWNER)
		run_owner(inherited);
	else if (actor->role == TARGET)
		run_target();
	else
		run_witness();
}

/* Each has a process group, so that its descendants can be killed with it. */
static void start(struct actor *actor)
{
	uint64_t seed = roll();

	actor->pid = fork();
	CHECK(actor->pid >= 0);
	setpgid(actor->pid, 0);
	if (!actor->pid) {
		dice_state = seed;
		play(actor);
	}
}

static void check_death(pid_t pid, int status)
{
	if (status && status != SIGKILL)
		fail("process %d ended with wait status %#x", pid, status);
}

static void stop(const struct actor *actor)
{
	int status;
	pid_t pid;

	CHECK(!kill(-actor->pid, SIGKILL));
	while ((pid = waitpid(-actor->pid, &status, 0)) > 0)
		check_death(pid, status);
}

/* Orphans end here. So does an actor, which is a failure. */
static void reap(void)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		check_death(pid, status);
		for (size_t i = 0; i < LENGTH(actors); i++)
			CHECK(pid != actors[i].pid);
	}
}

static void replace_an_actor(void)
{
	struct actor *actor = &ANY_OF(actors);

	stop(actor);
	start(actor);
}

static bool has_shown_enough(void)
{
	return board->ops >= board->storm.ops && every_op_succeeded() && board->exact &&
	       board->records && board->pages && (board->spoiled || !board->storm.evictions);
}

static void supervise(void)
{
	unsigned long last_kill = 0;

	while (!has_shown_enough()) {
		sleep_ms(POLL_MS);
		reap();
		if (board->storm.disturb)
			board->storm.disturb();
		if (board->ops - last_kill >= OPS_BETWEEN_KILLS) {
			replace_an_actor();
			last_kill = board->ops;
		}
	}
}

static void enable_all_rows(void)
{
	int fd = open_device();

	/* Only hardware rows take this. */
	for (uint32_t row = 0; row < board->nrows; row++)
		try_admin(fd, PMC_STATE_FREE, PMC_CPU_ANY, (int)row);
	close(fd);
}

static void prepare(const struct storm *storm)
{
	struct pmc_op_getcpuinfo info;

	CHECK(has_pmu() && !prctl(PR_SET_CHILD_SUBREAPER, 1));
	inherited = shared_memory(sizeof(*inherited));
	inherited->fd = open_device();
	info = cpu_info(inherited->fd);
	board = shared_memory(sizeof(*board));
	board->storm = *storm;
	board->ncpus = info.out_ncpu;
	board->nrows = info.out_npmc;
	board->loop = workload_path("loop");
	dice_state = 2 * storm->seed + storm->evictions;
}

uint64_t storm_run(const struct storm *storm)
{
	uint64_t began = now_ns(), ops;

	prepare(storm);
	for (size_t i = 0; i < LENGTH(actors); i++)
		start(&actors[i]);
	supervise();
	for (size_t i = 0; i < LENGTH(actors); i++)
		stop(&actors[i]);
	close(inherited->fd);
	enable_all_rows();

	ops = board->ops;
	fprintf(stderr,
		"# seed %ju: %ju ops in %ju s, %lu groups, %lu records, %lu pages; %lu exact, %lu spoiled\n",
		(uintmax_t)storm->seed, (uintmax_t)ops, (uintmax_t)(now_ns() - began) / 1000000000,
		board->successes[PMC_OP_PMCALLOCATE], board->records, board->pages, board->exact,
		board->spoiled);
	munmap(inherited, sizeof(*inherited));
	munmap(board, sizeof(*board));
	return ops;
}

void storm_hold_execs(bool held)
{
	board->execs_held = held;
	/* For those that are under way. */
	if (held)
		sleep_ms(1000);
}

void await_idle_driver(void)
{
	int fd = open_device();

	CHECK(EVENTUALLY(!driver_stats(fd).out_groups));
	CHECK(EVENTUALLY(!driver_stats(fd).out_hooks));
	CHECK(!driver_stats(fd).out_targets);
	CHECK(!driver_stats(fd).out_tamperings);
	MUST(try_perf_event());
	close(fd);
}

uint64_t parameter(const char *name, uint64_t fallback)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : fallback;
}
