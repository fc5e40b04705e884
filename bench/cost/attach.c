// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that run `stat -p` on a process of many threads. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "group.h"
#include "tool.h"

#define THREADS	    1000
#define INTERVAL_MS 1000
#define TICKS	    ((struct plan){ .runs = 4 })

static struct partner service;
static char service_pid[16];
static FILE *ticks;

static void start_threads(void)
{
	start_sleeping_threads(THREADS - 1);
}

static void start_service(void)
{
	/* perf needs a descriptor for each thread and event. */
	struct rlimit files = { 2 * THREADS * MAX_EVENTS, 2 * THREADS * MAX_EVENTS };

	must(setrlimit(RLIMIT_NOFILE, &files));
	partner_hire(&service, start_threads, proof_work);
	snprintf(service_pid, sizeof(service_pid), "%d", service.pid);
}

/* The command makes the service run, so that there is something to count. */
static void attach_to_service(void)
{
	struct invocation invocation = {
		.tool = WORDS(TOOL, "stat", "-e", FOUR_EVENTS, "-p", service_pid),
		.command = WORDS("sh", "-c", "echo; read answer"),
		.partner = &service,
		.event = "instructions",
	};

	start_service();
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "attach-%d-threads", THREADS);
	/* Each line starts with a thread's name, and only one thread has a count. */
	invocation.tool = WORDS(TOOL, "stat", "-e", FOUR_EVENTS, "-p", service_pid, "--per-thread");
	invocation.labelled = true;
	report(measure_tool(&invocation, BACK_TO_BACK(1)), "per-thread-%d-threads", THREADS);
	partner_fire(&service);
}

JOB("attach", attach_to_service);

/* Returns the instructions that the next interval shows. */
static uint64_t read_tick(void)
{
	uint64_t instructions = 0;
	char line[BUFSIZ];

	do {
		expect(fgets(line, sizeof(line), ticks), TOOL " stat -I has ended");
		instructions += count_on_line(after_label(line), "instructions");
	} while (!strstr(line, "branch-misses"));
	return instructions;
}

static void bare_interval(void)
{
	partner_ping(&service);
	sleep_ms(INTERVAL_MS);
}

static void counted_interval(void)
{
	partner_ping(&service);
	expect(read_tick(), "an interval has no count");
}

static pid_t start_ticking(void)
{
	char interval[16];
	int output[2];
	pid_t tool;

	snprintf(interval, sizeof(interval), "%d", INTERVAL_MS);
	must(pipe2(output, O_CLOEXEC));
	tool = spawn(WORDS(TOOL, "stat", "-e", FOUR_EVENTS, "-p", service_pid, "-I", interval),
		     output[1], NULL);
	close(output[1]);
	ticks = fdopen(output[0], "r");
	expect(ticks, "cannot read the output");
	read_tick();
	return tool;
}

static void watch_service(void)
{
	struct cost bare, cost;
	pid_t tool;

	start_service();
	bare = measure(bare_interval, TICKS);
	tool = start_ticking();
	cost = measure(counted_interval, TICKS);
	must(kill(tool, SIGKILL));
	must(waitpid(tool, NULL, 0));
	partner_fire(&service);
	report(minus(cost, bare), "tick-%d-threads", THREADS);
}

JOB("tick", watch_service);
