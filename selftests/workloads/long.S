/* SPDX-License-Identifier: GPL-2.0-only */
/* A loop that outlasts a time slice, and wraps a 24-bit counter twice. */
#include "workload.inc"

_start:
	spin	LONG_TURNS
	exit
