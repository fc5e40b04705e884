/* SPDX-License-Identifier: MIT */
/*
 * For programs written for FreeBSD, where this header has the record types. It also has the
 * layout of the records there; here a log is a perf.data file, so use pmclog_read().
 */
#include <pmclog.h>
