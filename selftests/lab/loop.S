/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A program of known length, for x86-64 and i386: 2,000,004 instructions, of which
 * 1,000,000 are branches. Link it with -nostdlib -static.
 */
#include <asm/unistd.h>

	.text
	.globl	_start
_start:
	mov	$1000000, %ecx
1:	dec	%ecx
	jnz	1b
	mov	$__NR_exit, %eax
#ifdef __x86_64__
	xor	%edi, %edi
	syscall
#else
	xor	%ebx, %ebx
	int	$0x80
#endif

	.section .note.GNU-stack, "", @progbits
