/* SPDX-License-Identifier: GPL-2.0-only */
/* A plain loop. */
#include "workload.inc"

_start:
	spin	LOOP_TURNS
	exit
