// SPDX-License-Identifier: MIT
/* The spellings of perf's cache events: CACHE[-OPERATION][-RESULT]. */
#include "generic.h"

#define SPELLINGS_MAX 5

typedef const char *const spellings[SPELLINGS_MAX];

/* Each row starts with the spelling that perf lists. */
static spellings caches[] = {
	[CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[CACHE_LLC] = { "LLC" },
	[CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[CACHE_BRANCH] = { "branch", "bpu", "btb", "bpc" },
	[CACHE_NODE] = { "node" },
};

static spellings operations[] = {
	[OP_LOAD] = { "load", "loads", "read" },
	[OP_STORE] = { "store", "stores", "write" },
	[OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static spellings results[] = {
	[RESULT_ACCESS] = { "refs", "reference", "ops", "access" },
	[RESULT_MISS] = { "misses", "miss" },
};

/*
 * Takes a spelling off the front of @word and returns its row, or -1. Only a
 * hyphen may follow: DTLB_LOAD_MISSES is Intel's name for another event.
 */
static int take(struct word *word, spellings *rows, size_t nrows)
{
	for (size_t row = 0; row < nrows && word->length; row++) {
		for (int i = 0; i < SPELLINGS_MAX && rows[row][i]; i++) {
			int length = libpmc_starts_with(*word, rows[row][i]);

			if (!length || (length < word->length && word->text[length] != '-'))
				continue;
			*word = word_after(*word, length + 1);
			return (int)row;
		}
	}
	return -1;
}

void libpmc_name_cache_event(enum generic id, struct generic_name *name)
{
	unsigned int index = id - GENERIC_CACHE;
	bool miss = index % 2 == RESULT_MISS;
	char *end = stpcpy(stpcpy(name->name, caches[index / 6][0]), "-");

	end = stpcpy(stpcpy(end, operations[index / 2 % 3][!miss]), miss ? "-misses" : "");
	name->length = end - name->name;
	name->unit = UNIT_IAP;
	name->code = id;
	name->description = "A generic cache event, counted as Linux perf counts it";
}

bool libpmc_parse_cache_event(struct word word, struct generic_name *name)
{
	int cache, operation, result;

	if (!word.length || word_end(word)[-1] == '-')
		return false;
	cache = take(&word, caches, ARRAY_SIZE(caches));
	if (cache < 0 || !word.length)
		return false;
	operation = take(&word, operations, ARRAY_SIZE(operations));
	result = take(&word, results, ARRAY_SIZE(results));
	if (word.length)
		return false;
	libpmc_name_cache_event(CACHE_EVENT(cache, operation < 0 ? OP_LOAD : operation,
					    result < 0 ? RESULT_ACCESS : result),
				name);
	return true;
}
