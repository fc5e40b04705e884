/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks for helpers and child processes, which the harness's own macros cannot reach. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <stdbool.h>
#include <stdint.h>

/* Prints a TAP comment and aborts, which the harness reports as a failed assertion. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CHECK(condition) \
	((condition) ? (void)0 : fail("%s:%d: not true: %s (%m)", __FILE__, __LINE__, #condition))

/* For a call that returns zero or an error number. */
#define MUST(call) check_no_error(call, __FILE__, __LINE__, #call)
void check_no_error(int error, const char *file, int line, const char *call);

/* For a call of libpmc's. */
#define LIB(call) ((call) ? fail("%s:%d: %s", __FILE__, __LINE__, pmc_error()) : (void)0)

uint64_t now_ns(void);
void sleep_ms(int ms);

/* How long to wait for what should take a second: a loaded emulator can be slow. */
#define PATIENCE_MS 10000
#define POLL_MS	    20

/* Whether @condition comes true within PATIENCE_MS. */
#define EVENTUALLY(condition)                           \
	({                                              \
		int polls_left = PATIENCE_MS / POLL_MS; \
		while (!(condition) && --polls_left)    \
			sleep_ms(POLL_MS);              \
		polls_left > 0;                         \
	})

#endif
