/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that tell `list` and `encode` whose event names to use. */
#ifndef PMCCTL_NAMES_OPTIONS_H
#define PMCCTL_NAMES_OPTIONS_H

#include <argp.h>

/* Its input is where to put the name of the CPU model. */
extern const struct argp names_parser;

#endif
