// SPDX-License-Identifier: MIT
/* The collector's side of regions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

#include "board.h"

struct pmc_regions {
	struct board *board;
	int nevents;
	char address[16];
};

/*
 * System V memory needs no descriptor in the program and no file. Linux lets
 * programs attach it after its removal, so not even kill -9 leaves it behind.
 */
static struct board *make_board(int *id)
{
	void *board;

	*id = shmget(IPC_PRIVATE, sizeof(struct board), 0600 | SHM_NORESERVE);
	if (*id < 0)
		return NULL;
	board = shmat(*id, NULL, 0);
	shmctl(*id, IPC_RMID, NULL);
	return board == (void *)-1 ? NULL : board;
}

struct pmc_regions *pmc_regions_create(void)
{
	struct pmc_regions *regions = calloc(1, sizeof(*regions));
	int id;

	if (regions)
		regions->board = make_board(&id);
	if (!regions || !regions->board) {
		libpmc_fail(errno, "cannot make the shared memory for regions: %m");
		free(regions);
		return NULL;
	}
	snprintf(regions->address, sizeof(regions->address), "%d", id);
	regions->board->magic = BOARD_MAGIC;
	regions->board->version = BOARD_VERSION;
	return regions;
}

void pmc_regions_destroy(struct pmc_regions *regions)
{
	if (regions)
		shmdt(regions->board);
	free(regions);
}

const char *pmc_regions_address(const struct pmc_regions *regions)
{
	return regions->address;
}

int pmc_regions_set_events(struct pmc_regions *regions, const struct pmc_event_config *events,
			   int n)
{
	if (n < 1 || n > EVENTS_MAX)
		return libpmc_fail(EINVAL, "regions count 1 to %d events, not %d", EVENTS_MAX, n);
	memcpy(regions->board->events, events, n * sizeof(*events));
	regions->board->nevents = n;
	regions->nevents = n;
	return 0;
}

static void summarize(const struct record *record, int nevents, struct pmc_region_count *count)
{
	const struct tally *outermost = &record->tallies[0];

	memcpy(count->name, record->name, sizeof(count->name) - 1);
	count->calls = outermost->calls + record->tallies[1].calls;
	count->unfinished = record->open + record->abandoned;
	count->unmatched = record->unmatched;
	for (int i = 0; i < nevents; i++) {
		uint64_t cost = outermost->calls * record->costs.inside[i] +
				outermost->markers * record->costs.whole[i] / 2;

		count->values[i] = outermost->values[i] > cost ? outermost->values[i] - cost : 0;
	}
}

/* The programs may have written anything to the board. */
int pmc_regions_read(const struct pmc_regions *regions, struct pmc_region_count **counts, int *n)
{
	const struct board *board = regions->board;
	uint32_t nrecords = __atomic_load_n(&board->nrecords, __ATOMIC_ACQUIRE);

	if (board->failed)
		return libpmc_fail(EIO, "the program could not count its regions: %.*s",
				   (int)sizeof(board->failure), board->failure);
	if (nrecords > RECORDS_MAX)
		nrecords = RECORDS_MAX;
	*counts = calloc(nrecords + 1, sizeof(**counts));
	if (!*counts)
		return libpmc_fail(ENOMEM, "out of memory");
	for (uint32_t i = 0; i < nrecords; i++)
		summarize(&board->records[i], regions->nevents, &(*counts)[i]);
	*n = nrecords;
	return 0;
}
