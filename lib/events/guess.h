/* SPDX-License-Identifier: MIT */
/* Finds the names that a misspelt word is closest to. */
#ifndef LIBPMC_GUESS_H
#define LIBPMC_GUESS_H

#include "spec.h"

#define GUESSES_MAX  3
#define GUESS_LENGTH 128

struct guesses {
	struct word word;
	int n;
	int distance;
	char names[GUESSES_MAX][GUESS_LENGTH];
	char text[GUESSES_MAX * (GUESS_LENGTH + 8) + 16];
};

/* Considers "@event.@name", or just @name if @event is empty. */
void libpmc_guess(struct guesses *guesses, const char *event, const char *name);

/* "did you mean ...?", or @otherwise if nothing came close. */
const char *libpmc_advice(struct guesses *guesses, const char *otherwise);

#endif
