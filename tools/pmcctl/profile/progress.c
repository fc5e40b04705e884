// SPDX-License-Identifier: GPL-2.0-only
/* Shows on a terminal how far a long read has come. */
#include <inttypes.h>
#include <unistd.h>

#include "report.h"

#define INTERVAL (G_USEC_PER_SEC / 4)

static bool shown;

/* @size is zero for a pipe. */
void progress_show(uint64_t done, uint64_t size, uint64_t samples)
{
	const gint64 now = g_get_monotonic_time();
	static gint64 last;

	if (!last)
		last = now;
	if (now - last < INTERVAL)
		return;
	last = now;
	if (!isatty(STDERR_FILENO))
		return;
	if (size)
		fprintf(stderr, "\rReading: %.0f%%, %" PRIu64 " samples\033[K", percent(done, size),
			samples);
	else
		fprintf(stderr, "\rReading: %" PRIu64 " samples\033[K", samples);
	shown = true;
}

void progress_erase(void)
{
	if (shown)
		fputs("\r\033[K", stderr);
	shown = false;
}
