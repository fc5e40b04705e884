// SPDX-License-Identifier: GPL-2.0-only
/* What the tests profile. With an argument it reads the clock; without, it spins. */
#include <time.h>

#define FUNCTION __attribute__((noinline))

static volatile unsigned long sink;

#ifdef REBUILT
FUNCTION void impostor(void)
{
	sink = sink * 3 + sink / 7;
}
#endif

static FUNCTION void hot(void)
{ /* hot's line */
	for (int i = 0; i < 30; i++)
		sink++;
}

FUNCTION void cold(void)
{ /* cold's line */
	for (int i = 0; i < 10; i++)
		sink--;
}

/* The array makes the compiler keep a frame pointer, and makes the frame large. */
FUNCTION void work(int size)
{
	volatile char array[size];

	array[0] = 1;
	hot();
	cold();
	sink += array[0];
}

FUNCTION void read_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	sink += now.tv_nsec;
}

/* Names as C++ and Rust compilers write them. */

FUNCTION void _ZN5space5Thing3runEi(void)
{
	sink = 1;
}

FUNCTION void _ZN5space5Thing3runEPKc(void)
{
	sink = 2;
}

FUNCTION void _ZN4core3fmt5write17h0123456789abcdefE(void)
{
	sink = 3;
}

FUNCTION void _RNvNtCs1234_7mycrate6parser5parse(void)
{
	sink = 4;
}

int main(int argc, char **argv __attribute__((unused)))
{
	for (;;) {
		if (argc > 1)
			read_clock();
		else
			work(argc * 1024);
	}
}
