/* SPDX-License-Identifier: GPL-2.0-only */
/* `pmcctl top`: one thread turns the log into snapshots, and another shows them. */
#ifndef PROFILE_TOP_H
#define PROFILE_TOP_H

#include "report.h"

/* One interval's report, as text that is safe for a terminal. */
struct snapshot {
	GPtrArray *pages;	  /* for each event, a NULL-terminated array of lines */
	uint64_t lost, throttles; /* since the start */
};

/* top-feed.c */

/* The first part is the caller's to fill in. Until feed_join(), the thread owns @report. */
struct feed {
	struct report report;
	uint64_t interval; /* in nanoseconds */

	int fd;
	GThread *thread;
	struct snapshot *latest;
	uint64_t lost, throttles;
	char *failure;
	int discarding, ended;
};

/* Returns the descriptor to write the log to. */
int feed_start(struct feed *feed);

/* NULL if there is no new one. The caller frees it. */
struct snapshot *feed_take(struct feed *feed);
void snapshot_free(struct snapshot *snapshot);

/* Whether the log turned out to be unreadable. */
bool feed_has_ended(struct feed *feed);

/* The thread goes on reading, or closing the log would block, but does nothing more. */
void feed_discard(struct feed *feed);

/* Once the log is closed. Dies if it could not be read. */
void feed_join(struct feed *feed);

/* top-screen.c */

struct screen {
	struct snapshot *snapshot; /* NULL before the first */
	unsigned int page;
	int first_row;
	int wanted_row; /* outlasts a quiet interval, whose table is short */
};

/* Dies unless there is a terminal that screen_open() can use. */
void screen_check(void);
void screen_open(void);
void screen_close(void);
void screen_draw(struct screen *screen);

/* Acts on the keys that wait. Returns false if the user has left. */
bool screen_read_keys(struct screen *screen);

#endif
