// SPDX-License-Identifier: GPL-2.0-only
/* libpmc's functions that open the device, and that list and manage rows. */
#include <dirent.h>
#include <pmc.h>

#include "support/rows.h"
#include "support/test.h"

static int open_files(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int n = 0;

	CHECK(folder);
	while (readdir(folder))
		n++;
	closedir(folder);
	return n;
}

TEST(init_opens_the_device_once)
{
	int before = open_files();

	EXPECT_EQ(0, pmc_init());
	EXPECT_EQ(0, pmc_init());
	EXPECT_EQ(before + 1, open_files());
}

FIXTURE(row)
{
	int index; /* of general counter 0 */
};

FIXTURE_SETUP(row)
{
	NEED_ROOT();
	NEED_TWO_CPUS();
	self->index = core_row(OPEN_PMU(), PMC_ROW_GENERAL(0));
}

/* In the parent, so that it also runs after a crash. */
FIXTURE_TEARDOWN_PARENT(row)
{
	MUST(try_admin(open_device(), PMC_STATE_FREE, PMC_CPU_ANY, self->index));
}

static struct pmc_info row_on(int cpu, int index)
{
	struct pmc_pmcinfo *rows;
	struct pmc_info row;

	CHECK(!pmc_pmcinfo(cpu, &rows) && rows->pm_cpu == cpu);
	row = rows->pm_pmcs[index];
	free(rows);
	return row;
}

TEST_F(row, is_disabled_and_enabled_on_one_cpu)
{
	ASSERT_EQ(0, pmc_disable(1, self->index));
	EXPECT_FALSE(row_on(1, self->index).pm_enabled);
	EXPECT_TRUE(row_on(0, self->index).pm_enabled);
	ASSERT_EQ(0, pmc_enable(1, self->index));
	EXPECT_TRUE(row_on(1, self->index).pm_enabled);
}

TEST_F(row, past_the_last_is_refused)
{
	struct pmc_pmcinfo *rows;

	EXPECT_EQ(-1, pmc_disable(0, pmc_npmc(0)));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(-1, pmc_pmcinfo(pmc_ncpu(), &rows));
}

TEST_F(row, shows_its_owner)
{
	int owned = 0;
	pmc_id_t id;

	ASSERT_EQ(0, pmc_allocate("branches", PMC_MODE_SC, 0, 1, &id, 0));
	ASSERT_EQ(0, pmc_start(id));
	for (int i = 0; i < pmc_npmc(1); i++)
		owned += row_on(1, i).pm_ownerpid == getpid();
	EXPECT_EQ(1, owned);
}

TEST_HARNESS_MAIN
