/* SPDX-License-Identifier: GPL-2.0-only */
/* Who runs a test. Each identity starts as root. */
#ifndef SUPPORT_IDENTITY_H
#define SUPPORT_IDENTITY_H

#include <stdbool.h>

enum identity {
	ROOT,
	MEMBER,	     /* ALICE, in the group of /dev/pmc; so are all below */
	PERFMON,     /* with CAP_PERFMON and no other capability */
	USERNS_ROOT, /* with every capability, in a user namespace of her own */
	PIDNS_MEMBER,
};

/*
 * Moves the test to the identity's PID namespace, where it is still root and can prepare
 * others' processes. Returns false if the kernel has no such namespaces.
 */
bool enter_pid_namespace(enum identity who);

/* Returns false if the kernel denies ordinary users a user namespace. */
bool become(enum identity who);

#endif
