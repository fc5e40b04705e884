// SPDX-License-Identifier: GPL-2.0-only
/* The rows of the job `self` that PAPI can do. It reads by RDPMC, through perf_event. */
#include <papi.h>

#include "group.h"

#define must_papi(call)                                                            \
	do {                                                                       \
		int result = (call);                                               \
		expect(result == PAPI_OK, "%s: %s", #call, PAPI_strerror(result)); \
	} while (0)

static const char *const events[MAX_EVENTS] = { "PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_BR_INS",
						"PAPI_BR_MSP" };
static long long values[MAX_EVENTS];
static int set = PAPI_NULL;

static void start_and_stop(void)
{
	must_papi(PAPI_start(set));
	must_papi(PAPI_stop(set, NULL));
}

static void read_set(void)
{
	must_papi(PAPI_read(set, values));
}

static void count_with_papi(void)
{
	expect(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT, "PAPI does not start");
	must_papi(PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL));
	for (int n = 1; n <= MAX_EVENTS; n += 3) {
		must_papi(PAPI_create_eventset(&set));
		for (int i = 0; i < n; i++)
			must_papi(PAPI_add_named_event(set, events[i]));
		report(measure_call(start_and_stop, CALLS(1000)), "start+stop/%d", n);

		must_papi(PAPI_start(set));
		report(measure_call(read_set, CALLS(20000)), "read-self/%d", n);
		must_papi(PAPI_reset(set));
		proof_work();
		must_papi(PAPI_stop(set, values));
		expect(values[0] >= PROOF_INSTRUCTIONS, "PAPI gives no count");
		must_papi(PAPI_cleanup_eventset(set));
		must_papi(PAPI_destroy_eventset(&set));
	}
}

JOB("papi", count_with_papi);
