/* SPDX-License-Identifier: MIT */
/* What libpmc's files share. Only pmc_* and pmclog_* names are exported. */
#ifndef LIBPMC_INTERNAL_H
#define LIBPMC_INTERNAL_H

#include <pmc.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define SELECT_RINGS (PMC_SELECT_USR | PMC_SELECT_OS)

/* Sets errno and this thread's pmc_error(), which may be an argument. Returns -1. */
int libpmc_fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* The machine as the driver first described it, or NULL after libpmc_fail(). */
const struct pmc_op_getcpuinfo *libpmc_machine(void);

enum pmc_cputype libpmc_cputype(const struct pmc_op_getcpuinfo *machine);

#endif
