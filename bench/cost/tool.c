// SPDX-License-Identifier: GPL-2.0-only
/* Runs pmcctl or perf on a command, and checks what it prints. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool.h"

#define MAX_WORDS 32

static struct {
	const char *const *words;
	const struct partner *partner;
	int errors;
} next;

pid_t spawn(const char *const *words, int errors, const struct partner *partner)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	if (partner) {
		posix_spawn_file_actions_adddup2(&actions, partner->answers, STDIN_FILENO);
		posix_spawn_file_actions_adddup2(&actions, partner->requests, STDOUT_FILENO);
	}
	errno = posix_spawnp(&pid, words[0], &actions, NULL, (char *const *)words, environ);
	if (errno)
		err(1, "%s", words[0]);
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

static void open_errors(void)
{
	next.errors = memfd_create("errors", MFD_CLOEXEC);
	must(next.errors);
}

static FILE *read_errors(void)
{
	FILE *errors = fdopen(next.errors, "r");

	expect(errors, "cannot read the output");
	rewind(errors);
	return errors;
}

static void __attribute__((noreturn)) fail_with_output(const char *problem)
{
	char text[BUFSIZ] = {};

	must(pread(next.errors, text, sizeof(text) - 1, 0));
	errx(1, "%s %s:\n%s", next.words[0], problem, text);
}

static void run_next(void)
{
	int status;

	must(waitpid(spawn(next.words, next.errors, next.partner), &status, 0));
	if (status)
		fail_with_output("failed");
}

FILE *output_of(const char *const *words)
{
	open_errors();
	next.words = words;
	run_next();
	return read_errors();
}

const char *after_label(const char *line)
{
	line += strspn(line, " ");
	return line + strcspn(line, " ");
}

uint64_t count_on_line(const char *line, const char *event)
{
	char *name;
	uint64_t count = strtoull(line, &name, 10);

	name += strspn(name, " ");
	return strncmp(name, event, strlen(event)) ? 0 : count;
}

static void check_counts(const struct invocation *invocation, int runs)
{
	FILE *output = read_errors();
	char line[BUFSIZ];

	while (invocation->event && fgets(line, sizeof(line), output))
		runs -= count_on_line(invocation->labelled ? after_label(line) : line,
				      invocation->event) > invocation->least;
	if (invocation->event && runs)
		fail_with_output("did not count in every run");
	fclose(output);
}

/* The first run fills the page cache. */
static struct cost measure_words(const char *const *words, struct plan plan, bool warm_up)
{
	next.words = words;
	if (warm_up) {
		run_next();
		sleep_ms(plan.pause_ms ?: SETTLE_MS);
	}
	return measure(run_next, plan);
}

static void join(const char **words, const char *const *tool, const char *const *command)
{
	while (*tool)
		*words++ = *tool++;
	*words++ = "--";
	while (*command)
		*words++ = *command++;
	*words = NULL;
}

struct cost measure_tool(const struct invocation *invocation, struct plan plan)
{
	struct plan bare_plan = { .runs = plan.runs, .settle_ms = SETTLE_MS };
	static const char *words[MAX_WORDS];
	bool warm_up = !invocation->no_warm_up;
	struct cost bare, cost;

	next.partner = invocation->partner;
	open_errors();
	join(words, invocation->tool, invocation->command);

	bare = measure_words(invocation->command, bare_plan, warm_up);
	cost = measure_words(words, plan, warm_up);
	check_counts(invocation, plan.runs + warm_up);
	return minus(cost, bare);
}

static bool mentions(FILE *text, const char *word)
{
	char line[BUFSIZ];

	while (fgets(line, sizeof(line), text))
		if (strcasestr(line, word))
			return true;
	return false;
}

/* The shell is there to redirect, and its cost is subtracted as the command's. */
struct cost measure_printing(const char *script, const char *word)
{
	struct invocation invocation = { .tool = WORDS("sh", "-c", script),
					 .command = WORDS("sh", "-c", ":") };
	FILE *output = output_of(invocation.tool);

	expect(mentions(output, word), "'%s' does not print '%s'", script, word);
	fclose(output);
	return measure_tool(&invocation, BACK_TO_BACK(2));
}
