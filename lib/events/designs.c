// SPDX-License-Identifier: MIT
/* The codes of the generic events that differ from one design of core to the next. */
#include "generic.h"

static const uint32_t codes[DESIGN_COUNT][GENERIC_COUNT] = {
	[DESIGN_K8] = { [GENERIC_STALLED_FRONTEND] = 0xd0, [GENERIC_STALLED_BACKEND] = 0xd1 },
};

void libpmc_design_code(const struct target *target, enum generic id, struct pmc_config *config)
{
	config->select = codes[libpmc_model(target)->design][id];
}
