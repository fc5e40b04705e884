// SPDX-License-Identifier: MIT
/* Finds the names that a misspelt word is closest to. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "guess.h"

/* The edit distance, where swapping two neighbours is one edit. Stops counting past @limit. */
static int distance(struct word a, struct word b, int limit)
{
	int rows[3][GUESS_LENGTH];

	if (abs(a.length - b.length) > limit)
		return limit + 1;
	for (int j = 0; j <= b.length; j++)
		rows[0][j] = j;
	for (int i = 1; i <= a.length; i++) {
		int *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];
		int least = i;

		row[0] = i;
		for (int j = 1; j <= b.length; j++) {
			char x = fold(a.text[i - 1]), y = fold(b.text[j - 1]);

			row[j] = MIN(above[j - 1] + (x != y), MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && x == fold(b.text[j - 2]) && y == fold(a.text[i - 2]))
				row[j] = MIN(row[j], older[j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least > limit)
			return least;
	}
	return rows[a.length % 3][b.length];
}

void libpmc_guess(struct guesses *guesses, const char *event, const char *name)
{
	int limit = guesses->n ? guesses->distance : MIN(1 + guesses->word.length / 6, 4);
	char whole[GUESS_LENGTH];
	int edits;

	if (snprintf(whole, sizeof(whole), "%s%s%s", event, *event ? "." : "", name) >=
	    GUESS_LENGTH)
		return;
	/* A word that stops at a separator, as in "stalled-cycles", is as near as any typo. */
	edits = distance(guesses->word, word_of(whole), limit);
	if (edits > limit && (int)strlen(whole) > guesses->word.length &&
	    fold(whole[guesses->word.length]) == '_' &&
	    !distance(guesses->word, (struct word){ whole, guesses->word.length }, 0))
		edits = MIN(1 + guesses->word.length / 6, 4);
	if (edits > limit)
		return;
	if (edits < guesses->distance)
		guesses->n = 0;
	guesses->distance = edits;
	for (int i = 0; i < guesses->n; i++) {
		if (word_is(word_of(whole), guesses->names[i]))
			return;
	}
	if (guesses->n < GUESSES_MAX)
		memcpy(guesses->names[guesses->n++], whole, sizeof(whole));
}

const char *libpmc_advice(struct guesses *guesses, const char *otherwise)
{
	char *end = stpcpy(guesses->text, "did you mean ");

	for (int i = 0; i < guesses->n; i++) {
		end = stpcpy(stpcpy(end, i ? " or '" : "'"), guesses->names[i]);
		end = stpcpy(end, i + 1 < guesses->n ? "'" : "'?");
	}
	return guesses->n ? guesses->text : otherwise;
}
