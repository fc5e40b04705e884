/* SPDX-License-Identifier: GPL-2.0-only */
/* One group of the caller's, with no library. perf_event's backend has none anyway. */
#ifndef BARE_H
#define BARE_H

#include "group.h"

static struct group bare;

#define bare_file	  bare.fds[0]
#define bare_open()	  group_open(&bare, MAX_EVENTS, SELF, -1)
#define bare_start()	  group_start(&bare)
#define bare_stop()	  group_stop(&bare)
#define bare_read(values) group_read(&bare, values, MAX_EVENTS)

#endif
