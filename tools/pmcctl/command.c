// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/capability.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "pmcctl.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127

static volatile sig_atomic_t running_pid, caught, undelivered;

static void pass_on(int signal, siginfo_t *info, void *context);

/* An ignored SIGCHLD would lose the command's status, and a SIGPIPE our own. */
static struct {
	int number;
	struct sigaction ours, inherited;
} signals[] = {
	{ SIGINT, .ours = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART } },
	{ SIGTERM, .ours = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART } },
	{ SIGCHLD, .ours = { .sa_handler = SIG_DFL } },
	{ SIGPIPE, .ours = { .sa_handler = SIG_IGN } },
};

static bool catching;

static void pass_on(int signal, siginfo_t *info, void *context)
{
	int saved = errno;

	(void)context;
	caught = signal;
	if (!running_pid)
		undelivered = signal;
	else if (info->si_code != SI_KERNEL) /* else the terminal has sent it there too */
		kill(running_pid, signal);
	errno = saved;
}

void catch_signals(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals) && !catching; i++)
		sigaction(signals[i].number, &signals[i].ours, &signals[i].inherited);
	catching = true;
}

int caught_signal(void)
{
	return caught;
}

static void restore_signals(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals) && catching; i++)
		sigaction(signals[i].number, &signals[i].inherited, NULL);
}

void raise_capabilities(void)
{
	const cap_value_t perfmon = CAP_PERFMON;
	cap_t caps = must_have(cap_get_proc());
	cap_flag_value_t permitted, effective;

	cap_get_flag(caps, perfmon, CAP_PERMITTED, &permitted);
	cap_get_flag(caps, perfmon, CAP_EFFECTIVE, &effective);
	if (permitted && !effective) {
		cap_set_flag(caps, CAP_EFFECTIVE, 1, &perfmon, CAP_SET);
		if (cap_set_proc(caps))
			die("cannot put CAP_PERFMON into effect: %m");
	}
	cap_free(caps);
}

/* File capabilities are pmcctl's own. Those of whoever started us pass on as ever. */
static int drop_file_capabilities(void)
{
	cap_t caps;

	if (!getauxval(AT_SECURE))
		return 0;
	caps = cap_get_proc();
	if (!caps || cap_clear_flag(caps, CAP_EFFECTIVE) || cap_clear_flag(caps, CAP_PERMITTED))
		return -1;
	return cap_set_proc(caps);
}

static _Noreturn void run_child(int channel, char **argv)
{
	int error;
	char go;

	restore_signals();
	/* The end of the stream means that pmcctl has given up. */
	if (read(channel, &go, 1) != 1)
		_exit(EXIT_OURS);
	if (!drop_file_capabilities())
		execvp(argv[0], argv);
	error = errno;
	send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EXIT_OURS);
}

void command_fork(struct command *command, char **argv)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot create a socket pair: %m");
	undelivered = 0;
	*command = (struct command){ .argv = argv, .pid = fork(), .channel = ends[0] };
	if (command->pid < 0)
		die("cannot fork: %m");
	if (!command->pid) {
		close(ends[0]);
		run_child(ends[1], argv);
	}
	close(ends[1]);
}

void command_release(struct command *command)
{
	int error;

	catch_signals();
	running_pid = command->pid;
	if (undelivered)
		kill(command->pid, undelivered);
	send(command->channel, "", 1, MSG_NOSIGNAL);
	if (recv(command->channel, &error, sizeof(error), MSG_WAITALL) == sizeof(error)) {
		command_wait(command);
		complain("cannot run '%s': %s", command->argv[0], strerror(error));
		exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
	}
	close(command->channel);
}

int command_wait(struct command *command)
{
	int status;

	if (wait4(command->pid, &status, 0, &command->usage) < 0)
		die("cannot wait for '%s': %m", command->argv[0]);
	running_pid = 0;
	return WIFSIGNALED(status) ? EXIT_SIGNALED + WTERMSIG(status) : WEXITSTATUS(status);
}

int command_run_shell(const char *text)
{
	char **argv = (char *[]){ "/bin/sh", "-c", (char *)text, NULL };
	struct command command;

	command_fork(&command, argv);
	command_release(&command);
	return command_wait(&command);
}
