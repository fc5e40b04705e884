/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes a log from a script, with none of libpmc's code. Numbers are as in C. The commands:
 *
 *   pipe | unclosed                   first: the pipe format, or a file without features
 *   event ID NAME FIELD...            of cpu, period, chain, stack; the name dummy is special
 *   use ID | cpu N | period N | time N          for the records that follow; time then ticks
 *   comm PID TID NAME | exec PID NAME
 *   fork PID TID PPID PTID | exit PID TID
 *   map PID START SIZE OFFSET FILE PATH         FILE is -, build=HEX or inode=N.GENERATION
 *   data PID START SIZE OFFSET FILE PATH        the same, but not executable
 *   buildid HEX PATH
 *   sample COUNT PID TID ADDRESS...             innermost first; the kernel's are negative
 *   stack PID BITS IP REGISTERS STACK           the last two in hex
 *   count PID TID VALUE | switch PID TID VALUE
 *   lost N | throttle | round
 *   raw HEX
 */
#ifndef REPORT_SYNTH_H
#define REPORT_SYNTH_H

#include <stddef.h>

/* The period of an event whose samples have none. */
#define SYNTH_PERIOD 1000

struct bytes {
	char *data;
	size_t size, capacity;
};

/* The caller frees the data. Exits on a bad script. */
struct bytes synth_log(const char *script);

#endif
