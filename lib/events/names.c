// SPDX-License-Identifier: MIT
/* The names of the ABI's constants, as FreeBSD spells them. */
#include "internal.h"

struct name {
	unsigned int value;
	const char *text;
};

#define NAMED(prefix, suffix)           \
	{                               \
		prefix##suffix, #suffix \
	}

static const struct name capabilities[] = {
	NAMED(PMC_CAP_, INTERRUPT), NAMED(PMC_CAP_, USER),	NAMED(PMC_CAP_, SYSTEM),
	NAMED(PMC_CAP_, EDGE),	    NAMED(PMC_CAP_, THRESHOLD), NAMED(PMC_CAP_, READ),
	NAMED(PMC_CAP_, WRITE),	    NAMED(PMC_CAP_, INVERT),	NAMED(PMC_CAP_, QUALIFIER),
	NAMED(PMC_CAP_, PRECISE),   NAMED(PMC_CAP_, TAGGING),	NAMED(PMC_CAP_, CASCADE),
	NAMED(PMC_CAP_, SYSWIDE),   NAMED(PMC_CAP_, DOMWIDE),
};

static const struct name classes[] = {
	NAMED(PMC_CLASS_, TSC),	 NAMED(PMC_CLASS_, K8),	 NAMED(PMC_CLASS_, IAF),
	NAMED(PMC_CLASS_, IAP),	 NAMED(PMC_CLASS_, UCF), NAMED(PMC_CLASS_, UCP),
	NAMED(PMC_CLASS_, SOFT),
};

static const struct name cputypes[] = {
	NAMED(PMC_CPU_, AMD_K8),
	NAMED(PMC_CPU_, INTEL_CORE),
	NAMED(PMC_CPU_, INTEL_CORE2),
	NAMED(PMC_CPU_, INTEL_CORE2EXTREME),
	NAMED(PMC_CPU_, INTEL_ATOM),
	NAMED(PMC_CPU_, INTEL_COREI7),
	NAMED(PMC_CPU_, INTEL_WESTMERE),
	NAMED(PMC_CPU_, INTEL_SANDYBRIDGE),
	NAMED(PMC_CPU_, INTEL_IVYBRIDGE),
	NAMED(PMC_CPU_, INTEL_SANDYBRIDGE_XEON),
	NAMED(PMC_CPU_, INTEL_IVYBRIDGE_XEON),
	NAMED(PMC_CPU_, INTEL_HASWELL),
	NAMED(PMC_CPU_, INTEL_ATOM_SILVERMONT),
	NAMED(PMC_CPU_, INTEL_NEHALEM_EX),
	NAMED(PMC_CPU_, INTEL_WESTMERE_EX),
	NAMED(PMC_CPU_, INTEL_HASWELL_XEON),
	NAMED(PMC_CPU_, INTEL_BROADWELL),
	NAMED(PMC_CPU_, INTEL_BROADWELL_XEON),
	NAMED(PMC_CPU_, INTEL_SKYLAKE),
	NAMED(PMC_CPU_, INTEL_SKYLAKE_XEON),
	NAMED(PMC_CPU_, INTEL_ATOM_GOLDMONT),
	NAMED(PMC_CPU_, INTEL_ICELAKE),
	NAMED(PMC_CPU_, INTEL_ICELAKE_XEON),
	NAMED(PMC_CPU_, INTEL_ALDERLAKE),
	NAMED(PMC_CPU_, INTEL_ATOM_GOLDMONT_P),
	NAMED(PMC_CPU_, INTEL_ATOM_TREMONT),
	NAMED(PMC_CPU_, GENERIC),
};

static const struct name dispositions[] = {
	NAMED(PMC_DISP_, STANDALONE),
	NAMED(PMC_DISP_, FREE),
	NAMED(PMC_DISP_, THREAD),
	NAMED(PMC_DISP_, UNKNOWN),
};

static const struct name modes[] = {
	NAMED(PMC_MODE_, SS),
	NAMED(PMC_MODE_, SC),
	NAMED(PMC_MODE_, TS),
	NAMED(PMC_MODE_, TC),
};

static const struct name states[] = {
	NAMED(PMC_STATE_, DISABLED), NAMED(PMC_STATE_, FREE),	 NAMED(PMC_STATE_, ALLOCATED),
	NAMED(PMC_STATE_, STOPPED),  NAMED(PMC_STATE_, RUNNING), NAMED(PMC_STATE_, DELETED),
};

static const char *look_up(const struct name *names, size_t n, const char *kind, unsigned int value)
{
	for (size_t i = 0; i < n; i++) {
		if (names[i].value == value)
			return names[i].text;
	}
	libpmc_fail(EINVAL, "there is no %s 0x%x", kind, value);
	return NULL;
}

const char *pmc_name_of_capability(enum pmc_caps cap)
{
	return look_up(capabilities, ARRAY_SIZE(capabilities), "capability", cap);
}

const char *pmc_name_of_class(enum pmc_class class_id)
{
	return look_up(classes, ARRAY_SIZE(classes), "class", class_id);
}

const char *pmc_name_of_cputype(enum pmc_cputype cputype)
{
	return look_up(cputypes, ARRAY_SIZE(cputypes), "CPU type", cputype);
}

const char *pmc_name_of_disposition(enum pmc_disp disposition)
{
	return look_up(dispositions, ARRAY_SIZE(dispositions), "disposition", disposition);
}

const char *pmc_name_of_mode(enum pmc_mode mode)
{
	return look_up(modes, ARRAY_SIZE(modes), "mode", mode);
}

const char *pmc_name_of_state(enum pmc_state state)
{
	return look_up(states, ARRAY_SIZE(states), "state", state);
}
