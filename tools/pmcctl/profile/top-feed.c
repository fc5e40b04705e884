// SPDX-License-Identifier: GPL-2.0-only
/* The thread that reads the log. Loading symbols takes seconds, in which keys must still work. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "top.h"
#include "watch.h"

/* Room for what arrives while symbols load. A smaller pipe works too. */
#define PIPE_SIZE (1 << 20)

static char **page_of(struct report *report, struct event *event)
{
	g_autofree char *text = NULL;
	size_t size;
	FILE *out = must_have(open_memstream(&text, &size));

	write_event(report, event, out);
	if (fclose(out))
		die("out of memory");
	return g_strsplit(g_strchomp(text), "\n", -1);
}

void snapshot_free(struct snapshot *snapshot)
{
	if (snapshot)
		g_ptr_array_unref(snapshot->pages);
	g_free(snapshot);
}

static void publish(struct feed *feed)
{
	struct profile *profile = &feed->report.profile;
	struct snapshot *snapshot = g_new(struct snapshot, 1);

	feed->lost += profile->lost;
	feed->throttles += profile->throttles;
	*snapshot = (struct snapshot){ g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
				       feed->lost, feed->throttles };
	for (size_t i = 0; i < profile->events->len; i++)
		g_ptr_array_add(snapshot->pages, page_of(&feed->report, profile->events->pdata[i]));
	snapshot_free(__atomic_exchange_n(&feed->latest, snapshot, __ATOMIC_ACQ_REL));
	profile_clear(profile);
	jit_forget_outdated();
}

struct snapshot *feed_take(struct feed *feed)
{
	return __atomic_exchange_n(&feed->latest, NULL, __ATOMIC_ACQ_REL);
}

/* Returns false at the log's end. */
static bool read_interval(struct feed *feed, void *log)
{
	const uint64_t deadline = now_ns() + feed->interval;
	struct pollfd input = { .fd = feed->fd, .events = POLLIN };
	struct pmclog_ev ev;

	for (uint64_t now = now_ns(); now < deadline; now = now_ns()) {
		if (g_atomic_int_get(&feed->discarding))
			return false;
		if (!pmclog_read(log, &ev)) {
			profile_add(&feed->report.profile, &ev);
		} else if (ev.pl_state == PMCLOG_REQUIRE_DATA) {
			poll(&input, 1, (int)((deadline - now) / NSEC_PER_MSEC) + 1);
		} else {
			feed->failure = ev.pl_state == PMCLOG_ERROR ? g_strdup(pmc_error()) : NULL;
			return false;
		}
	}
	return true;
}

static void *run_feed(void *data)
{
	struct feed *feed = data;
	void *log = must_have(pmclog_open(feed->fd));
	char unwanted[1 << 16];

	while (read_interval(feed, log))
		publish(feed);
	pmclog_close(log);
	g_atomic_int_set(&feed->ended, true);

	fcntl(feed->fd, F_SETFL, 0);
	while (read(feed->fd, unwanted, sizeof(unwanted)) > 0)
		continue;
	close(feed->fd);
	return NULL;
}

int feed_start(struct feed *feed)
{
	sigset_t all, before;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		die("cannot create a pipe: %m");
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
	feed->fd = ends[0];

	/* Signals have to wake the thread that waits for them. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	feed->thread = g_thread_new("pmc-top", run_feed, feed);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ends[1];
}

bool feed_has_ended(struct feed *feed)
{
	return g_atomic_int_get(&feed->ended);
}

void feed_discard(struct feed *feed)
{
	g_atomic_int_set(&feed->discarding, true);
}

void feed_join(struct feed *feed)
{
	g_thread_join(feed->thread);
	kallsyms_await();
	snapshot_free(feed_take(feed));
	if (feed->failure)
		die("%s", feed->failure);
}
