/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixture `as`, which runs a test once for each identity. The test calls BECOME(). */
#ifndef SUPPORT_IDENTITIES_H
#define SUPPORT_IDENTITIES_H

#include "identity.h"
#include "test.h"

FIXTURE(as)
{
	bool privileged;
	pid_t outer_pid; /* the test's, from before it entered a PID namespace */
};

FIXTURE_VARIANT(as)
{
	enum identity who;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(as, root) { ROOT };
FIXTURE_VARIANT_ADD(as, member) { MEMBER };
FIXTURE_VARIANT_ADD(as, perfmon) { PERFMON };
FIXTURE_VARIANT_ADD(as, userns_root) { USERNS_ROOT };
FIXTURE_VARIANT_ADD(as, pidns_member) { PIDNS_MEMBER };
/* clang-format on */

FIXTURE_SETUP(as)
{
	NEED_ROOT();
	NEED_PMU();
	self->privileged = variant->who == ROOT || variant->who == PERFMON;
	self->outer_pid = getpid();
	NEED(enter_pid_namespace(variant->who), "PID namespaces");
}

FIXTURE_TEARDOWN(as)
{
}

#define BECOME(who) NEED(become(who), "unprivileged user namespaces")

#endif
