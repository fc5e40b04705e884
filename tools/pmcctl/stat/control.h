/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's --control channel. */
#ifndef STAT_CONTROL_H
#define STAT_CONTROL_H

struct control {
	int fd; /* -1 if there is none, or it has ended */
	int ack_fd;
	char line[64];
	int length;
};

enum order { ORDER_INCOMPLETE, ORDER_ENABLE, ORDER_DISABLE, ORDER_PING };

/* @spec may be NULL. */
void control_open(struct control *control, const char *spec);

/* Reads once from control->fd, which must be readable. Any whole order is due an answer. */
enum order control_read(struct control *control);
void control_acknowledge(struct control *control);

#endif
