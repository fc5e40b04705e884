// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that find what counting adds to a context switch and to a fork. */
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "group.h"

#define ROUND_TRIPS CALLS(2000)
#define FORKS	    CALLS(300)

static struct group group;
static struct partner partner;

static void round_trip(void)
{
	partner_ping(&partner);
}

static void partner_works(void)
{
	partner_work(&partner);
}

/* Under SCHED_FIFO a round trip is always two switches, by the same path through the scheduler. */
static struct cost measure_round_trip(void)
{
	struct sched_param lowest = { .sched_priority = 1 }, normal = {};
	struct cost cost;

	must(sched_setscheduler(partner.pid, SCHED_FIFO, &lowest));
	must(sched_setscheduler(0, SCHED_FIFO, &lowest));
	cost = measure(round_trip, ROUND_TRIPS);
	must(sched_setscheduler(0, SCHED_OTHER, &normal));
	return cost;
}

static void start_counting(int n, enum scope scope)
{
	group_open(&group, n, scope, -1);
	group_start(&group);
}

static void start_counting_self(void)
{
	start_counting(MAX_EVENTS, SELF_RDPMC);
}

static void prove_counting_self(void)
{
	prove_counts(&group, proof_work, 1);
}

static void switch_as_bystander(struct cost bare)
{
	struct partner someone_else;
	struct cost cost;

	partner_hire(&someone_else, start_counting_self, prove_counting_self);
	cost = minus(measure_round_trip(), bare);
	partner_work(&someone_else);
	partner_fire(&someone_else);
	report((struct cost){ cost.best / 2, cost.mean / 2, cost.wrmsrs / 2, 0 }, "bystander");
}

static void switch_to_stranger(struct cost bare, int n)
{
	struct cost cost;

	start_counting(n, SELF_RDPMC);
	cost = minus(measure_round_trip(), bare);
	prove_ignores(&group, partner_works);
	prove_counting_self();
	group_close(&group);
	report(cost, "switch-to-stranger/%d", n);
}

static void switch_to_child(struct cost bare)
{
	struct cost cost;

	start_counting(MAX_EVENTS, FAMILY);
	partner_hire(&partner, NULL, proof_work);
	cost = minus(measure_round_trip(), bare);
	prove_counts(&group, partner_works, 1);
	partner_fire(&partner);
	group_close(&group);
	report(cost, "switch-to-child/4");
}

static void switch_tasks(void)
{
	struct cost bare;

	partner_hire(&partner, NULL, proof_work);
	bare = measure_round_trip();
	switch_as_bystander(bare);
	switch_to_stranger(bare, 1);
	switch_to_stranger(bare, MAX_EVENTS);
	partner_fire(&partner);
	switch_to_child(bare);
}

JOB("switch", switch_tasks);

static void run_child(bool works)
{
	pid_t child = fork();

	must(child);
	if (!child) {
		if (works)
			proof_work();
		_exit(0);
	}
	must(waitpid(child, NULL, 0));
}

static void child_exits(void)
{
	run_child(false);
}

static void child_works(void)
{
	run_child(true);
}

/* A library that has been used may add to each later fork, even while nothing is counted. */
static void fork_children(void)
{
	struct cost unused = measure(child_exits, FORKS), closed, counting;

	group_open(&group, MAX_EVENTS, FAMILY, -1);
	group_close(&group);
	sleep_ms(UNHOOK_MS);
	closed = measure(child_exits, FORKS);

	start_counting(MAX_EVENTS, FAMILY);
	counting = measure(child_exits, FORKS);
	prove_counts(&group, child_works, 1);
	report(minus(counting, closed), "fork/4");
	report(minus(counting, unused), "fork-with-library/4");
}

JOB("fork", fork_children);
