// SPDX-License-Identifier: GPL-2.0-only
/* The job that counts page faults. */
#include <sys/mman.h>
#include <sys/user.h>

#include "group.h"

#define FAULTS CALLS(5000)

static struct group group;
static uint64_t values[MAX_EVENTS + 1];
static volatile char *page;

static void fault_once(void)
{
	*page = 1;
	must(madvise((void *)page, PAGE_SIZE, MADV_DONTNEED));
}

static void count_faults(void)
{
	struct cost counting;

	page = mmap(NULL, PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	expect(page != MAP_FAILED, "cannot map a page");

	group_open_events(&group, PAGE_FAULTS, 1, SELF, -1);
	group_start(&group);
	counting = measure(fault_once, FAULTS);
	group_read(&group, values, 1);
	expect(values[0] >= (uint64_t)FAULTS.batch, "the faults were not counted");

	/* The baseline comes second, as a library adds mappings that change each fault's search. */
	group_close(&group);
	sleep_ms(UNHOOK_MS);
	report(minus(counting, measure(fault_once, FAULTS)), "page-fault/1");
}

JOB("faults", count_faults);
