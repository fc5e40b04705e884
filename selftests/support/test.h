/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a selftest includes: the harness, the helpers, and checks on counts. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <kselftest_harness.h>

#include "../lab/truth.h"
#include "check.h"
#include "child.h"
#include "device.h"
#include "machine.h"

/* The runner limits each suite's time, and allows for a slow kernel. The harness would not. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (24 * 3600)

/* clang-tidy takes the harness's empty loop after each check for a stray semicolon. */
#ifdef __clang_analyzer__
#undef OPTIONAL_HANDLER
#define OPTIONAL_HANDLER(is_assertion) __bail((is_assertion) && _metadata->trigger, _metadata)
#endif

static inline void skip_unless(struct __test_metadata *_metadata, bool condition, const char *need)
{
	if (!condition)
		SKIP(_exit(KSFT_SKIP), "needs %s", need);
}

#define NEED(condition, what) skip_unless(_metadata, condition, what)
#define NEED_PMU()	      NEED(has_pmu(), "a PMU")
#define NEED_ROOT()	      NEED(geteuid() == 0, "root")
#define NEED_LAB()	      NEED(in_lab(), "the lab")
#define NEED_TWO_CPUS()	      NEED(has_two_cpus(), "CPUs 0 and 1")
#define NEED_RDPMC_OFF()      NEED(rdpmc_faults(), "RDPMC to be off by default")

/* Opens the device for a test that counts hardware events. */
#define OPEN_PMU() (NEED_PMU(), open_device())

static inline void expect_between(struct __test_metadata *_metadata, const char *file, int line,
				  const char *what, uint64_t low, uint64_t high, uint64_t seen)
{
	if (seen >= low && seen <= high)
		return;
	fprintf(TH_LOG_STREAM, "# %s:%d:%s:Expected %s (%ju) from %ju to %ju\n", file, line,
		_metadata->name, what, (uintmax_t)seen, (uintmax_t)low, (uintmax_t)high);
	_metadata->exit_code = KSFT_FAIL;
}

#define EXPECT_BETWEEN(low, high, seen) \
	expect_between(_metadata, __FILE__, __LINE__, #seen, low, high, seen)

static inline uint64_t least_count(uint64_t count)
{
	return count > tolerance(count) ? count - tolerance(count) : 0;
}

/* An exact count in the lab, and a close one on silicon. */
#define EXPECT_COUNT(count, seen) \
	EXPECT_BETWEEN(least_count(count), (count) + tolerance(count), seen)

static inline uint64_t least_work(uint64_t units)
{
	return least_count(units * WORK_UNIT);
}

static inline uint64_t most_work(uint64_t units)
{
	return units * WORK_UNIT + WORK_UNIT / 4;
}

/* The instructions of so many units of work(), and of some C code around them. */
#define EXPECT_WORK(units, seen) EXPECT_BETWEEN(least_work(units), most_work(units), seen)

static inline bool contains(const char *part, const char *text)
{
	if (strstr(text, part))
		return true;
	fprintf(TH_LOG_STREAM, "# no '%s' in '%s'\n", part, text);
	return false;
}

#define EXPECT_CONTAINS(part, text) EXPECT_TRUE(contains(part, text))

#endif
