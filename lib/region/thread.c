// SPDX-License-Identifier: MIT
/* Finding the collector, and giving each thread its PMCs and records. */
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "thread.h"

#define FIRST_MULTIPLIER ((uintptr_t)0x9e3779b97f4a7c15)

int pmc_regions_on_;
__thread struct thread *libpmc_region_thread;

static struct board *board;
static pthread_key_t exit_key;

/* Threads that come and go would use up the records. A fork zeroes this too. */
static struct {
	pthread_mutex_t lock;
	struct thread *first;
} __attribute__((aligned(SMALLEST_PAGE))) idle;

void *libpmc_region_fail(void)
{
	if (!__atomic_exchange_n(&board->failed, 1, __ATOMIC_RELAXED))
		snprintf(board->failure, sizeof(board->failure), "%s", pmc_error());
	__atomic_store_n(&pmc_regions_on_, 0, __ATOMIC_RELAXED);
	return NULL;
}

static void retire(void *state)
{
	struct thread *thread = state;

	libpmc_region_thread = NULL;
	for (; thread->depth; thread->depth--) {
		thread->frames[thread->depth].record->open--;
		thread->frames[thread->depth].record->abandoned++;
	}
	if (thread->page)
		pmc_release(thread->group);
	thread->page = NULL;
	pthread_mutex_lock(&idle.lock);
	thread->next = idle.first;
	idle.first = thread;
	pthread_mutex_unlock(&idle.lock);
}

static struct thread *take_thread(void)
{
	struct thread *thread;

	pthread_mutex_lock(&idle.lock);
	thread = idle.first;
	idle.first = thread ? thread->next : NULL;
	pthread_mutex_unlock(&idle.lock);
	if (thread)
		return thread;

	thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (thread == MAP_FAILED)
		return NULL;
	/* Little of it is ever touched. */
	madvise(thread, sizeof(*thread), MADV_NOHUGEPAGE);
	if (!madvise(thread, sizeof(*thread), MADV_WIPEONFORK))
		return thread;
	munmap(thread, sizeof(*thread));
	return NULL;
}

static int start_counting(struct thread *thread)
{
	const char *names[EVENTS_MAX];
	const struct pmc_reader *reader;
	uint32_t n = board->nevents;
	pmc_id_t ids[EVENTS_MAX];

	if (n > EVENTS_MAX)
		return libpmc_fail(EINVAL, "the program has overwritten the list of events");
	for (uint32_t i = 0; i < n; i++)
		names[i] = "an event";
	if (pmc_allocate_encoded(board->events, names, n, PMC_MODE_TC, PMC_F_THREAD, PMC_CPU_ANY,
				 ids))
		return -1;
	reader = pmc_reader(ids[0]);
	if (!reader || pmc_start(ids[0])) {
		pmc_release(ids[0]);
		return -1;
	}
	thread->group = ids[0];
	thread->nevents = n;
	thread->page = (const struct pmc_page *)reader->page;
	thread->multiplier = thread->multiplier ?: FIRST_MULTIPLIER;
	return 0;
}

static struct thread *adopt(void)
{
	struct thread *thread = libpmc_region_thread ?: take_thread();

	if (!thread || pthread_setspecific(exit_key, thread)) {
		libpmc_fail(ENOMEM, "out of memory");
		return libpmc_region_fail();
	}
	if (start_counting(thread))
		return libpmc_region_fail();
	libpmc_region_thread = thread;
	if (!thread->calibrated)
		libpmc_region_calibrate(thread);
	return thread;
}

struct thread *libpmc_region_adopt(void)
{
	int saved = errno;
	struct thread *thread = adopt();

	errno = saved;
	return thread;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static struct record *new_record(struct thread *thread, const char *name)
{
	size_t length = strlen(name);
	struct record *record;
	uint32_t index;

	if (!length || length >= PMC_REGION_NAME_MAX) {
		libpmc_fail(EINVAL, "a region's name has 1 to %d bytes, unlike '%.200s'",
			    PMC_REGION_NAME_MAX - 1, name);
		return NULL;
	}
	index = __atomic_fetch_add(&board->nrecords, 1, __ATOMIC_RELAXED);
	if (index >= RECORDS_MAX) {
		libpmc_fail(ENOSPC,
			    "there are over %d regions, counting each process's and thread's",
			    RECORDS_MAX);
		return NULL;
	}
	record = &board->records[index];
	record->costs = thread->costs;
	memcpy(record->name, name, length);
	if (tsearch(record->name, &thread->records, compare_names))
		return record;
	libpmc_fail(ENOMEM, "out of memory");
	return NULL;
}

struct record *libpmc_region_record(struct thread *thread, const char *name)
{
	char **found = tfind(name, &thread->records, compare_names);

	if (found)
		return (struct record *)(*found - offsetof(struct record, name));
	return new_record(thread, name) ?: libpmc_region_fail();
}

/* The variable may have outlived its collector, and the id now be someone else's. */
static struct board *attach_board(const char *address)
{
	char *end;
	int id = strtol(address, &end, 10);
	struct board *found = end != address && !*end ? shmat(id, NULL, 0) : (void *)-1;

	if (found == (void *)-1)
		return NULL;
	if (found->magic == BOARD_MAGIC)
		return found;
	shmdt(found);
	return NULL;
}

static int prepare_process(void)
{
	if (board->version != BOARD_VERSION)
		return libpmc_fail(EPROTO, "its libpmc is of another version; link it again");
	if (madvise(&idle, sizeof(idle), MADV_WIPEONFORK) || pthread_key_create(&exit_key, retire))
		return libpmc_fail(ENOMEM, "it is out of memory or of thread keys");
	return 0;
}

/* Early, so that other constructors can have regions. */
static __attribute__((constructor(101))) void find_collector(void)
{
	const char *address = secure_getenv(PMC_REGIONS_VARIABLE);
	int saved = errno;

	board = address ? attach_board(address) : NULL;
	pmc_regions_on_ = !!board;
	if (board && prepare_process())
		libpmc_region_fail();
	errno = saved;
}
