/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded random numbers, a stream for each thread. */
#ifndef STORM_DICE_H
#define STORM_DICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern _Thread_local uint64_t dice_state;

/* SplitMix64. */
static inline uint64_t roll(void)
{
	uint64_t bits = dice_state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint32_t below(size_t limit)
{
	return roll() % limit;
}

static inline bool one_in(uint32_t n)
{
	return !below(n);
}

/* Each bit of @mask, with a chance of one in @n. */
static inline uint32_t some_of(uint32_t mask, uint32_t n)
{
	for (int bit = 0; bit < 32; bit++)
		if (mask >> bit & 1 && !one_in(n))
			mask &= ~(1U << bit);
	return mask;
}

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ANY_OF(array) ((array)[below(LENGTH(array))])
#define PICK(...)     ANY_OF(((const uint64_t[]){ __VA_ARGS__ }))

#endif
