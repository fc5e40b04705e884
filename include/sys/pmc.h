/* SPDX-License-Identifier: MIT */
/* For programs written for FreeBSD, where this header has the constants that <pmc.h> uses. */
#include <pmc.h>
