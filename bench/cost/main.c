// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: cost-pmc|cost-perf|cost-peers JOB [--native]
 *
 * Runs one job of bench/jobs, and prints "ROW BEST MEAN WRMSRS" for each of its rows.
 */
#include <string.h>
#include <sys/personality.h>

#include "cost.h"
#include "truth.h"

extern const struct job first_job[] __asm__("__start_jobs");
extern const struct job end_jobs[] __asm__("__stop_jobs");

bool native;

static const struct job *find_job(const char *name)
{
	for (const struct job *job = first_job; job < end_jobs; job++)
		if (!strcmp(job->name, name))
			return job;
	errx(2, "there is no job '%s'", name);
}

int main(int argc, char **argv)
{
	const struct job *job;

	native = argc > 2 && !strcmp(argv[2], "--native");
	if (argc != 2 + native)
		errx(2, "usage: %s JOB [--native]", argv[0]);
	if (!native && !in_lab())
		errx(2, "this is not the lab; pass --native");
	job = find_job(argv[1]);

	/* Commands then cost the same each time, and QEMU translates their code only once. */
	must(personality(ADDR_NO_RANDOMIZE));
	pin_caller();
	/* The previous job's hooks must not be in this one's baselines. */
	sleep_ms(UNHOOK_MS);
	measure_background();
	job->run();
	return 0;
}
