/* SPDX-License-Identifier: GPL-2.0-only */
/* What a program in the lab can know without the counters. See docs/lab.md. */
#ifndef LAB_TRUTH_H
#define LAB_TRUTH_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

#define LAB_TRUTH_LEAF 0x4d500000
#define LAB_SIGNATURE  0x62616c70 /* "plab", in EBX of that leaf */

/* The length of build/selftests/lab/loop. */
#define LAB_LOOP_INSTRUCTIONS 2000004
#define LAB_LOOP_BRANCHES     1000000

/* Wraps a 48-bit counter every 2^24 instructions. */
#define LAB_FAST_EVENT 0xffcf
#define LAB_FAST_RATE  (1 << 24)

/* The subleaves: totals of the calling CPU since boot. */
enum lab_truth {
	LAB_USER_INSTRUCTIONS,
	LAB_KERNEL_INSTRUCTIONS,
	LAB_RDMSRS,
	LAB_WRMSRS,
	LAB_RDPMCS,
	LAB_NMIS,
	LAB_WAITING_INSTRUCTIONS, /* those of the kernel's that were turns of a PAUSE loop */
	LAB_TRUTHS
};

static inline bool in_lab(void)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(LAB_TRUTH_LEAF, 0, eax, ebx, ecx, edx);
	return ebx == LAB_SIGNATURE;
}

static inline uint64_t lab_truth(enum lab_truth which)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(LAB_TRUTH_LEAF, which, eax, ebx, ecx, edx);
	return (uint64_t)edx << 32 | eax;
}

/*
 * A synthetic event happens once in this many instructions. @select is the event-select
 * register, with AMD's high event bits at 35:32; @extra is the offcore mask, or 0.
 * 97 is prime, so any one wrong bit changes the result.
 */
static inline uint64_t lab_divisor(uint64_t select, uint64_t extra)
{
	uint64_t event = (select & 0xff) | (select >> 24 & 0xf00), umask = select >> 8 & 0xff;
	uint64_t edge = select >> 18 & 1, inv = select >> 23 & 1, cmask = select >> 24 & 0xff;

	return 3 + (7 * event + umask + 11 * cmask + 29 * edge + 43 * inv + 13 * (extra % 97)) % 97;
}

/* What a synthetic event counts, give or take one for each time that its counter starts. */
static inline uint64_t lab_synthetic(uint64_t select, uint64_t extra, uint64_t instructions)
{
	return instructions / lab_divisor(select, extra);
}

static inline uint64_t lab_cycles(uint64_t instructions)
{
	return 2 * instructions;
}

#endif
