/* SPDX-License-Identifier: GPL-2.0-only */
/* Hops between CPUs 0 and 1, with a loop on each visit. */
#include "workload.inc"

_start:
	mov	$MIGRATE_HOPS, %ebp
hop:	xorl	$3, cpu_mask
	mov	$0, ARG0
	mov	$8, ARG1
	mov	$cpu_mask, ARG2
	system_call __NR_sched_setaffinity
	spin	MIGRATE_TURNS
	dec	%ebp
	jnz	hop
	exit

	.data
cpu_mask:
	.quad	1
