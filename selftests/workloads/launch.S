/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * usage: launch PATH [ARGUMENT...]
 *
 * Forks; the child loops and executes PATH, with no environment that could change its
 * length; the parent waits for it and loops.
 */
#include "workload.inc"

_start:
	system_call __NR_fork
	test	%eax, %eax
	jz	child
	mov	$-1, ARG0
	mov	$0, ARG1
	mov	$0, ARG2
	mov	$0, ARG3
	system_call __NR_wait4
	spin	LAUNCH_TURNS
	exit

child:	spin	LAUNCH_TURNS
	mov	2 * WORD(SP), ARG0
	lea	2 * WORD(SP), ARG1
	mov	$0, ARG2
	system_call __NR_execve
	exit	127
