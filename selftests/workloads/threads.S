/* SPDX-License-Identifier: GPL-2.0-only */
/* THREADS threads with a loop each. The first does not wait for the others. */
#include "workload.inc"

/* CLONE_VM | CLONE_SIGHAND | CLONE_THREAD. No thread uses its stack, so they can share one. */
#define NEW_THREAD 0x10900

_start:
	mov	$(THREADS - 1), %ebp
create:	mov	$NEW_THREAD, ARG0
	mov	$0, ARG1
	system_call __NR_clone
	test	%eax, %eax
	jz	work
	dec	%ebp
	jnz	create
work:	spin	THREAD_TURNS
	exit
