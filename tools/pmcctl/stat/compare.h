/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAT_COMPARE_H
#define STAT_COMPARE_H

#include "job.h"

#define SIDES 2

/**
 * struct comparison - of command A with command B
 * @options: those that `stat` has too
 * @warmup: rounds that do not count
 * @confidence: in percent
 * @texts: the commands as given
 * @commands: and as run
 * @means: of each command
 * @differences: for each event, B less A in each round
 */
struct comparison {
	struct options options;
	int warmup;
	double confidence;
	const char *texts[SIDES];
	char **commands[SIDES];
	struct results means[SIDES];
	struct series *differences;
};

void print_comparison(struct printer *printer, const struct comparison *comparison);

#endif
