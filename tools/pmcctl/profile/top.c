// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl top: a report of the last few seconds, again and again. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "sampling.h"
#include "top.h"

#define DEFAULT_INTERVAL (2 * NSEC_PER_SEC)
#define LEAST_SECONDS	 0.1
#define MOST_SECONDS	 3600

/* Neither a new snapshot nor a new size ends a wait. */
#define LOOK_PERIOD (100 * NSEC_PER_MSEC)

struct top {
	struct sampling sampling;
	struct feed feed;
};

static const struct argp_option option_list[] = {
	{ "delay", 'd', "SECONDS", 0, "Show a new table every SECONDS (2)", 0 },
	{},
};

static uint64_t parse_interval(const char *text)
{
	char *end;
	double seconds = g_ascii_strtod(text, &end);

	if (*end || !(seconds >= LEAST_SECONDS && seconds <= MOST_SECONDS))
		die("-d takes seconds from %g to %d, not '%s'", LEAST_SECONDS, MOST_SECONDS, text);
	return (uint64_t)(seconds * NSEC_PER_SEC);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct top *top = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &top->sampling;
		state->child_inputs[1] = &top->feed.report;
	} else if (key == 'd') {
		top->feed.interval = parse_interval(arg);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_child children[] = {
	{ &sampling_parser, 0, NULL, 0 },
	{ &table_parser, 0, NULL, 1 },
	{},
};

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.args_doc = "[[--] COMMAND [ARG...]]",
	.doc = "Show live where the machine, running tasks or a command spend their events.\v"
	       "Examples:\n"
	       "  pmcctl top                            the whole machine\n"
	       "  pmcctl top -s process,function -d 5\n"
	       "  pmcctl top -g --children -p 1234\n"
	       "  pmcctl top -e cycles,cache-misses -- ./app\n\n"
	       "The arrow and page keys scroll, Tab shows the next event, and q quits. "
	       "A command is kept off the terminal, and gets TERM when you quit.",
	.children = children,
};

/* It would write over the table and take the keys. */
static void fork_off_terminal(struct sampling *sampling)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC), saved[STDERR_FILENO + 1];

	if (null < 0)
		die("cannot open /dev/null: %m");
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		saved[fd] = isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
		if (saved[fd] >= 0)
			dup2(null, fd);
	}
	command_fork(&sampling->command, sampling->argv);
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (saved[fd] >= 0) {
			dup2(saved[fd], fd);
			close(saved[fd]);
		}
	}
	close(null);
}

/* Returns whether it was the sampled tasks, or a signal, that ended it. */
static bool show(struct top *top)
{
	struct screen screen = {};
	bool ended = false;

	screen_open();
	screen_draw(&screen);
	while (!ended && screen_read_keys(&screen) && !feed_has_ended(&top->feed)) {
		struct snapshot *snapshot = feed_take(&top->feed);

		if (snapshot) {
			snapshot_free(screen.snapshot);
			screen.snapshot = snapshot;
			screen_draw(&screen);
		}
		ended = watch_wait(&top->sampling.watch, STDIN_FILENO, now_ns() + LOOK_PERIOD) ==
			WAKE_ENDED;
	}
	screen_close();
	snapshot_free(screen.snapshot);
	return ended;
}

static int run_top(int argc, char **argv)
{
	static struct top top = { .feed.interval = DEFAULT_INTERVAL };
	struct sampling *sampling = &top.sampling;
	int fd, status;
	bool ended;

	report_init(&top.feed.report);
	parse_arguments(&parser, argc, argv, ARGP_IN_ORDER, &top);
	report_settle(&top.feed.report);
	symbol_options.live = true;
	sampling->system_wide |= !sampling->argv && !sampling->targets.n;
	screen_check();
	kernel_check_vmlinux_is_running();
	if (sampling->argv)
		fork_off_terminal(sampling);
	allow_many_files();

	sampling_prepare(sampling);
	fd = feed_start(&top.feed);
	sampling_start(sampling, fd);
	close(fd);
	ended = show(&top);

	feed_discard(&top.feed);
	if (!ended && sampling->argv)
		kill(sampling->command.pid, SIGTERM);
	status = sampling_finish(sampling);
	feed_join(&top.feed);
	print_notes();
	return ended ? status : EXIT_SUCCESS;
}

SUBCOMMAND("top", run_top, "Show live where samples fall");
