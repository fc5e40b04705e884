// SPDX-License-Identifier: GPL-2.0-only
/* usage: marked SCENE...   Regions of known length, for stat-regions.sh. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmc.h>

#include "../support/child.h"

#define CALLS 100
#define TURNS 5000 /* 10,000 instructions */

static void region(const char *name)
{
	pmc_region_begin(name);
	spin(TURNS);
	pmc_region_end(name);
}

static void nest(const char *outer, const char *inner)
{
	pmc_region_begin(outer);
	for (int i = 0; i < CALLS; i++)
		region(inner);
	pmc_region_end(outer);
}

static void plain(void)
{
	for (int i = 0; i < CALLS; i++) {
		pmc_region_begin("empty");
		pmc_region_end("empty");
	}
	nest("outer", "inner");
}

static void recurse(int depth)
{
	pmc_region_begin("recursive");
	spin(TURNS);
	if (depth > 1)
		recurse(depth - 1);
	pmc_region_end("recursive");
}

/* All that takes a detour, and recursion. */
static void awkward(void)
{
	char buffer[] = "name-0";

	nest("around-long", "a-name-that-is-too-long-for-the-markers-cache");
	pmc_region_begin("around-buffer");
	for (int i = 0; i < CALLS; i++) {
		buffer[5] = (char)('0' + i % 2);
		region(buffer);
	}
	pmc_region_end("around-buffer");

	pmc_region_begin("first");
	spin(TURNS);
	pmc_region_begin("second");
	spin(TURNS);
	pmc_region_end("first");
	spin(2 * TURNS);
	pmc_region_end("second");
	recurse(CALLS);
}

static void *in_thread(void *unused)
{
	nest("thread", "in-thread");
	return unused;
}

/* In waves, so that later threads take over from those that have ended. */
static void threads(void)
{
	pthread_t ids[4];

	for (int wave = 0; wave < 3; wave++) {
		for (int i = 0; i < 4; i++)
			if (pthread_create(&ids[i], NULL, in_thread, NULL))
				errx(1, "cannot create a thread");
		for (int i = 0; i < 4; i++)
			pthread_join(ids[i], NULL);
	}
}

/* No child gets to run an exit handler. */
static void children(void)
{
	region("process");
	for (int i = 0; i < 3; i++) {
		if (!fork()) {
			region("process");
			raise(SIGKILL);
		}
		wait(NULL);
	}
}

static void unpaired(void)
{
	pmc_region_end("never-begun");
	region("=a,\"b\"\033[2J");
	pmc_region_begin("never-ended");
}

static void endless(void)
{
	for (int i = 0; i < 20000; i++)
		pmc_region_begin("leak");
}

/* Prints the instructions of a nested pair. */
static void cost(void)
{
	pmc_value_t before = 0, after = 0;
	pmc_id_t id;

	if (pmc_allocate("instructions:u", PMC_MODE_TC, PMC_F_THREAD, PMC_CPU_ANY, &id, 0) ||
	    pmc_start(id))
		errx(1, "%s", pmc_error());
	pmc_region_begin("around-pair");
	region("pair");
	pmc_read(id, &before);
	for (int i = 0; i < 1000; i++) {
		pmc_region_begin("pair");
		pmc_region_end("pair");
	}
	pmc_read(id, &after);
	pmc_region_end("around-pair");
	printf("%d\n", (int)((after - before) / 1000));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "plain", plain },	  { "awkward", awkward },   { "threads", threads },
		{ "children", children }, { "unpaired", unpaired }, { "endless", endless },
		{ "cost", cost },
	};

	errno = EDOM;
	for (int arg = 1; arg < argc; arg++)
		for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
			if (!strcmp(argv[arg], scenes[i].name))
				scenes[i].play();
	return errno != EDOM;
}
