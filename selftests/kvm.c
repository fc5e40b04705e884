// SPDX-License-Identifier: GPL-2.0-only
/* KVM reaches the PMU without a reservation. For the lab's zen4 and its newest kernel. */
#include <sys/syscall.h>

#include "support/rows.h"
#include "support/test.h"

#define EVERY_ROW 0x3f

static void load(const char *module, const char *parameters)
{
	char command[128];

	snprintf(command, sizeof(command), "insmod /kmods/%s.ko* %s", module, parameters);
	CHECK(!system(command));
}

FIXTURE(kvm)
{
	int fd;
};

FIXTURE_SETUP(kvm)
{
	NEED(!strcmp(getenv("LAB_KERNEL") ?: "", "new"), "the lab's newest kernel");
	if (access("/sys/module/kvm", F_OK)) {
		load("virt/lib/irqbypass", "");
		load("drivers/crypto/ccp/ccp", "");
		load("arch/x86/kvm/kvm", "");
	}
	self->fd = OPEN_PMU();
}

FIXTURE_TEARDOWN_PARENT(kvm)
{
	syscall(SYS_delete_module, "kvm_amd", 0);
}

/* perf then sets every bit of the global control. */
TEST_F(kvm, turning_svm_on_changes_no_user_count)
{
	struct raw_group group;
	pid_t child;

	pin_to_cpu(0);
	child = child_create(work_in_steps);
	group = ALLOCATE(self->fd, 0, instructions());
	group_watch(&group, child);
	child_step(child);
	/* Outwait the driver's timer, which would put the register right before we look. */
	sleep_ms(1200);
	ASSERT_NE(EVERY_ROW, read_msr(0, global_control_msr()));
	load("arch/x86/kvm/kvm-amd", "enable_mediated_pmu=0");
	EXPECT_EQ(EVERY_ROW, read_msr(0, global_control_msr()));
	child_step(child);
	group_stop(&group);
	EXPECT_WORK(2, group_count(&group, 0));
	child_kill(child);

	close(self->fd);
	EXPECT_EQ(0, refusal(DESCRIBE(open_device(), 0, instructions())));
}

TEST_F(kvm, a_mediated_pmu_is_left_to_it)
{
	struct raw_group group = DESCRIBE(self->fd, 0, instructions());

	load("arch/x86/kvm/kvm-amd", "enable_mediated_pmu=1");
	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_NO_LOCKOUT, group.request.out_reason);
	CHECK(!syscall(SYS_delete_module, "kvm_amd", 0));
	EXPECT_EQ(0, try_allocate(&group));
}

TEST_HARNESS_MAIN
