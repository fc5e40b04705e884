// SPDX-License-Identifier: GPL-2.0-only
/* Counters that firmware left enabled. For the lab's firmware=0x2, with no NMI watchdog. */
#include "support/rows.h"
#include "support/test.h"

#define FIRMWARE_ROW 1

FIXTURE(firmware)
{
	int fd;
};

FIXTURE_SETUP(firmware)
{
	NEED(lab_has_option("firmware=0x2"), "the lab's firmware");
	self->fd = OPEN_PMU();
}

FIXTURE_TEARDOWN(firmware)
{
}

/* Whether it counts the cycles of some work, and is never set back. */
static bool firmware_counts_on(uint64_t *last)
{
	uint64_t before = *last, mask = (1ULL << class_info(PMC_CLASS_IAP)->pm_width) - 1;

	work_on(0, 1);
	*last = read_msr(0, counter_msr(FIRMWARE_ROW));
	return ((*last - before) & mask) >= lab_cycles(WORK_UNIT) &&
	       ((*last - before) & mask) < mask / 2;
}

TEST_F(firmware, keeps_its_counter_while_we_use_the_others)
{
	uint64_t select = read_msr(0, select_msr(FIRMWARE_ROW));
	uint64_t last = read_msr(0, counter_msr(FIRMWARE_ROW));
	struct raw_group group = group_describe_distinct(self->fd, 0, general_rows() - 2);

	group_add(&group, branches());
	group = started(group);
	work(3);
	EXPECT_TRUE(firmware_counts_on(&last));
	EXPECT_WORK(2, group_count(&group, general_rows() - 2));
	group_stop(&group);
	EXPECT_TRUE(firmware_counts_on(&last));
	close(self->fd);
	EXPECT_TRUE(firmware_counts_on(&last));
	EXPECT_EQ(select, read_msr(0, select_msr(FIRMWARE_ROW)));
}

TEST_F(firmware, is_shown_as_the_holder)
{
	struct pmc_info row;

	COUNT_SELF(self->fd, instructions());
	row = row_info(self->fd, 1, core_row(self->fd, PMC_ROW_GENERAL(FIRMWARE_ROW)));
	EXPECT_EQ(PMC_HOLDER_FIRMWARE, row.pm_holder);
	EXPECT_EQ(PMC_DISP_UNKNOWN, row.pm_rowdisp);
	EXPECT_FALSE(row.pm_enabled);
}

TEST_F(firmware, is_blamed_only_where_its_row_would_help)
{
	struct raw_group group = group_describe_distinct(self->fd, 0, general_rows());

	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_FIRMWARE, group.request.out_reason);
	EXPECT_EQ(ENOSPC, refusal(group_describe_distinct(self->fd, 0, general_rows() + 1)));
}

TEST_HARNESS_MAIN
