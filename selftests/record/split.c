// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: split [ROUNDS [nap]]
 *
 * A round has 8 million instructions, 75% and 25% in two functions. -1 rounds never end.
 */
#include <stdlib.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void spin(unsigned int turns)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

void three_quarters(void)
{
	spin(3000000);
}

void one_quarter(void)
{
	spin(1000000);
}

void one_round(void)
{
	three_quarters();
	one_quarter();
}

int main(int argc, char **argv)
{
	for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds; rounds--) {
		one_round();
		if (argc > 2)
			usleep(300000);
	}
	return 0;
}
