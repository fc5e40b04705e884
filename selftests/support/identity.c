// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/capability.h>

#include "check.h"
#include "child.h"
#include "identity.h"

bool enter_pid_namespace(enum identity who)
{
	int status;
	pid_t init;

	if (who != PIDNS_MEMBER)
		return true;
	if (unshare(CLONE_NEWPID))
		return false;
	init = fork();
	if (!init)
		return true;
	CHECK(init > 0 && waitpid(init, &status, 0) == init && WIFEXITED(status));
	_exit(WEXITSTATUS(status));
}

static void keep_only_cap_perfmon(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { 0 };

	sets[CAP_TO_INDEX(CAP_PERFMON)].effective = CAP_TO_MASK(CAP_PERFMON);
	sets[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	CHECK(!syscall(SYS_capset, &header, sets));
}

static bool become_root_of_a_user_namespace(void)
{
	int map;

	if (unshare(CLONE_NEWUSER))
		return false;
	map = open("/proc/self/uid_map", O_WRONLY);
	CHECK(map >= 0 && dprintf(map, "0 %d 1\n", ALICE) > 0 && geteuid() == 0);
	close(map);
	return true;
}

bool become(enum identity who)
{
	if (who == ROOT)
		return true;
	CHECK(!prctl(PR_SET_KEEPCAPS, who == PERFMON));
	become_member(ALICE);
	if (who == PERFMON)
		keep_only_cap_perfmon();
	return who != USERNS_ROOT || become_root_of_a_user_namespace();
}
