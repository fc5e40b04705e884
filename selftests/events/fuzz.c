// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's target: the first byte picks a CPU, and the rest is a list of events. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

const struct pmc_op_getcpuinfo *libpmc_machine(void)
{
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const models[] = { "coreduo", "core", "wsm", "skl",
					      "amd64_fam19h_zen3" };
	char *list = size ? strndup((const char *)data + 1, size - 1) : NULL;
	struct pmc_spec *specs = NULL;
	struct pmc_event_config event;
	int n = 0;

	if (pmc_split_specs(list, &specs, &n))
		assert(!n && !specs && errno == EINVAL);
	/* The whole list too, as pmc_allocate() takes a spec that was never split. */
	for (int i = 0; list && i <= n; i++) {
		if (i == n && n == 1)
			break;
		if (pmc_encode(i < n ? specs[i].spec : list, models[data[0] % ARRAY_SIZE(models)],
			       &event))
			assert((errno == EINVAL || errno == EOPNOTSUPP) &&
			       !strchr(pmc_error(), '\n'));
	}
	pmc_free_specs(specs, n);
	free(list);
	return 0;
}
