// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: split [ROUNDS [nap]]
 *
 * A round has 8 million instructions, 75% and 25% in two functions. -1 rounds never end.
 */
#include <stdlib.h>
#include <unistd.h>

#define SPIN(turns) \
	__asm__ volatile("mov %0, %%eax; 1: dec %%eax; jnz 1b" : : "i"(turns) : "eax", "cc")

void three_quarters(void)
{
	SPIN(3000000);
}

void one_quarter(void)
{
	SPIN(1000000);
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
