/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets one source give the same instructions on x86-64 and on i386. */
#include <asm/unistd.h>

#include "lengths.h"

#ifdef __x86_64__
#define WORD	8
#define SP	%rsp
#define ARG0	%rdi
#define ARG1	%rsi
#define ARG2	%rdx
#define ARG3	%r10
#define TRAP	syscall
#else
#define WORD	4
#define SP	%esp
#define ARG0	%ebx
#define ARG1	%ecx
#define ARG2	%edx
#define ARG3	%esi
#define TRAP	int $0x80
#endif

/* Two instructions. It keeps %ebp. */
.macro	system_call number
	mov	$\number, %eax
	TRAP
.endm

.macro	spin turns
	mov	$\turns, %eax
.Lspin\@:
	dec	%eax
	jnz	.Lspin\@
.endm

/* Ends this thread only. */
.macro	exit status=0
	mov	$\status, ARG0
	system_call __NR_exit
.endm

	.section .note.GNU-stack, "", @progbits
	.text
	.globl	_start
