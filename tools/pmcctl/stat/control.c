// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control.h"
#include "options.h"

/* For writing too, so that it neither waits for the other side nor ends when that closes. */
static int open_fifo(const char *path)
{
	int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		die("--control: cannot open '%s': %m; make it with mkfifo", path);
	if (fstat(fd, &status) || !S_ISFIFO(status.st_mode))
		die("--control: '%s' is not a FIFO; make it with mkfifo", path);
	return fd;
}

static int check_fd(const char *text, int wrong_mode)
{
	int fd = parse_number("--control fd:", text, 0), flags = fcntl(fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
		die("--control: descriptor %d is not open for %s", fd,
		    wrong_mode == O_WRONLY ? "reading" : "writing");
	return fd;
}

void control_open(struct control *control, const char *spec)
{
	char *copy, *rest, *first;
	bool is_fifo;

	*control = (struct control){ .fd = -1, .ack_fd = -1 };
	if (!spec)
		return;
	is_fifo = !strncmp(spec, "fifo:", strlen("fifo:"));
	if (!is_fifo && strncmp(spec, "fd:", strlen("fd:")) != 0)
		die("--control takes fifo:CTL[,ACK] or fd:CTL[,ACK], not '%s'", spec);
	copy = must_have(strdup(strchr(spec, ':') + 1));
	rest = copy;
	first = strsep(&rest, ",");
	control->fd = is_fifo ? open_fifo(first) : check_fd(first, O_WRONLY);
	if (rest && *rest)
		control->ack_fd = is_fifo ? open_fifo(rest) : check_fd(rest, O_RDONLY);
	free(copy);
}

static enum order parse(const char *line)
{
	if (!strcmp(line, "enable"))
		return ORDER_ENABLE;
	if (!strcmp(line, "disable"))
		return ORDER_DISABLE;
	if (strcmp(line, "ping") != 0)
		complain("--control: ignoring '%s'; the orders are enable, disable and ping", line);
	return ORDER_PING;
}

/* A byte at a time, as more could block, or take an order that is meant for the next run. */
enum order control_read(struct control *control)
{
	char byte = '\n';
	ssize_t got = read(control->fd, &byte, 1);

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return ORDER_INCOMPLETE;
	if (got <= 0)
		control->fd = -1;
	if (byte && byte != '\n') {
		if (byte != '\r' && control->length < (int)sizeof(control->line) - 1)
			control->line[control->length++] = byte;
		return ORDER_INCOMPLETE;
	}
	if (!control->length)
		return ORDER_INCOMPLETE;
	control->line[control->length] = '\0';
	control->length = 0;
	return parse(control->line);
}

void control_acknowledge(struct control *control)
{
	/* With its NUL, as perf sends it: clients read five bytes. */
	static const char ack[] = "ack\n";

	if (control->ack_fd >= 0 && write(control->ack_fd, ack, sizeof(ack)) < 0) {
		complain("--control: cannot acknowledge: %m");
		control->ack_fd = -1;
	}
}
