// SPDX-License-Identifier: GPL-2.0-only
/* The job that runs `top` on a process, until it shows where that works. */
#include <math.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "group.h"
#include "tool.h"

#define FUNCTION   "proof_work"
#define REST_MS	   500
#define SHIFTS_MAX 1000

static struct partner service;
static int shifts;

static void work_a_shift(void)
{
	partner_work(&service);
	sleep_ms(REST_MS);
}

/* Keeps the end of each read, in case that splits the name. */
static bool shows_function(int screen)
{
	static char text[sizeof(FUNCTION) + BUFSIZ];
	char *fresh = text + sizeof(FUNCTION);

	while (poll(&(struct pollfd){ .fd = screen, .events = POLLIN }, 1, 0) > 0) {
		ssize_t size = read(screen, fresh, BUFSIZ);

		expect(size > 0, TOOL " top has ended");
		if (memmem(text, sizeof(FUNCTION) + size, FUNCTION, strlen(FUNCTION)))
			return true;
		memmove(text, text + size, sizeof(FUNCTION));
	}
	return false;
}

static void watch_until_named(void)
{
	struct winsize size = { .ws_row = 24, .ws_col = 120 };
	int screen, terminal;
	char pid[16];
	pid_t tool;

	snprintf(pid, sizeof(pid), "%d", service.pid);
	must(openpty(&screen, &terminal, NULL, NULL, &size));
	tool = spawn(WORDS(TOOL, "top", "-e", "instructions:u", "-c", "400009", "-d", "1", "-p",
			   pid),
		     terminal, &(struct partner){ .requests = terminal, .answers = terminal });
	must(close(terminal));
	for (shifts = 0; !shows_function(screen); shifts++) {
		expect(shifts < SHIFTS_MAX, TOOL " top never shows " FUNCTION);
		work_a_shift();
	}
	must(kill(tool, SIGKILL));
	must(waitpid(tool, NULL, 0));
	must(close(screen));
}

static void top_of_service(void)
{
	struct cost bare, cost;

	must(setenv("TERM", "xterm", true));
	partner_hire(&service, NULL, proof_work);
	bare = measure(work_a_shift, (struct plan){ .runs = 4 });
	/* The first run fills the page cache. */
	watch_until_named();
	sleep_ms(UNHOOK_MS);
	cost = measure(watch_until_named, BACK_TO_BACK(1));
	partner_fire(&service);

	/* As long as the tool takes, the service works. Only the mean is free of timer ticks. */
	report((struct cost){ .best = NAN, .mean = cost.mean - shifts * bare.mean, .wrmsrs = NAN },
	       "top");
}

JOB("top", top_of_service);
