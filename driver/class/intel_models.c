// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counter constraints, extra registers and errata of Intel's cores. Where Linux's
 * perf driver and Intel's event lists differ on the rows of an event that needs
 * no PEBS, the narrower holds; but Nehalem's offcore event may use any, as in Linux.
 */
#include "intel.h"

/* clang-format off */
#define EVENTS(first, last, rows)	{ first, last, 0, 0, rows }
#define EVENT(event, rows)		{ event, event, 0, 0, rows }
#define UMASK(event, umask, rows)	{ event, event, umask, 0xff, rows }
#define ANY_ROW				PMC_GENERAL_ROWS

static const struct pmc_intel_rule no_rules[] = { {} };

static const struct pmc_intel_rule core_rules[] = {
	EVENT(0x10, 0x1), EVENTS(0x11, 0x13, 0x2), EVENT(0x14, 0x1), EVENT(0x19, 0x2),
	EVENT(0xc1, 0x1), {}
};

static const struct pmc_intel_rule core2_rules[] = {
	EVENT(0x10, 0x1), EVENTS(0x11, 0x13, 0x2), EVENT(0x14, 0x1), EVENT(0x18, 0x1),
	EVENT(0x19, 0x2), EVENT(0xa1, 0x1),	   EVENT(0xc9, 0x1), EVENT(0xcb, 0x1), {}
};

static const struct pmc_intel_rule nehalem_rules[] = {
	EVENTS(0x40, 0x43, 0x3), EVENT(0x48, 0x3), EVENT(0x4c, 0x3), EVENT(0x4e, 0x3),
	EVENTS(0x51, 0x53, 0x3), EVENT(0x63, 0x3), {}
};

static const struct pmc_intel_rule westmere_rules[] = {
	EVENT(0x4c, 0x3), EVENT(0x4e, 0x3), EVENTS(0x51, 0x52, 0x3), EVENT(0x60, 0x1),
	EVENT(0x63, 0x3), EVENT(0xb3, 0x1), {}
};

static const struct pmc_intel_rule sandybridge_rules[] = {
	EVENT(0x48, 0x4),	UMASK(0xa3, 0x02, 0x4), UMASK(0xa3, 0x06, 0x4),	 EVENT(0xa3, 0xf),
	UMASK(0xc0, 0x01, 0x2), EVENT(0xcd, 0x8),	EVENTS(0xd0, 0xd3, 0xf), {}
};

/* Also right for Haswell and Broadwell, where it costs a few choices without SMT. */
static const struct pmc_intel_rule ivybridge_rules[] = {
	UMASK(0x48, 0x01, 0x4), UMASK(0x79, 0x02, 0xf), UMASK(0x9c, 0x01, 0xf),
	{ 0xa3, 0xa3, 0x08, 0x08, 0x4 }, EVENT(0xa3, 0xf), UMASK(0xc0, 0x01, 0x2),
	EVENT(0xcd, 0x8), EVENTS(0xd0, 0xd3, 0xf), {}
};

static const struct pmc_intel_rule skylake_rules[] = {
	UMASK(0xc0, 0x01, 0x2), EVENT(0xc6, 0xf), EVENT(0xcd, 0xf), EVENTS(0xd0, 0xd2, 0xf), {}
};

static const struct pmc_intel_rule icelake_rules[] = {
	EVENTS(0x03, 0x0a, 0xf),    EVENTS(0x1f, 0x28, 0xf), EVENT(0x32, 0xf),
	EVENTS(0x48, 0x56, 0xf),    EVENTS(0x60, 0x8b, 0xf), UMASK(0xa3, 0x04, ANY_ROW),
	UMASK(0xa3, 0x10, ANY_ROW), UMASK(0xa3, 0x14, ANY_ROW), EVENT(0xa3, 0xf),
	EVENTS(0xa8, 0xb0, 0xf),    EVENTS(0xb7, 0xbd, 0xf), EVENTS(0xd0, 0xe6, 0xf),
	EVENTS(0xef, 0xf4, 0xf),    {}
};

static const struct pmc_intel_rule goldencove_rules[] = {
	EVENT(0x2e, ANY_ROW),	EVENT(0x3c, ANY_ROW),	EVENTS(0x01, 0x8f, 0xf),
	UMASK(0xa3, 0x01, 0xf), UMASK(0xa3, 0x02, 0xf), UMASK(0xa3, 0x05, 0xf),
	UMASK(0xa3, 0x06, 0xf), UMASK(0xa3, 0x08, 0xf), UMASK(0xa3, 0x0c, 0xf),
	UMASK(0xa4, 0x04, 0x1), UMASK(0xa4, 0x08, 0x1), UMASK(0xcd, 0x02, 0x1),
	EVENT(0xce, 0x1),	EVENTS(0xd0, 0xdf, 0xf), {}
};

static const struct pmc_intel_rule lioncove_rules[] = {
	EVENT(0x20, 0xf),	UMASK(0x2a, 0x01, 0xf),	    UMASK(0x2b, 0x01, 0xf),
	UMASK(0x48, 0x01, 0x4), UMASK(0x75, 0x01, 0x4),	    UMASK(0xa3, 0x08, 0x4),
	UMASK(0xa3, 0x0c, 0x4), UMASK(0xa4, 0x04, 0x1),	    UMASK(0xa4, 0x08, 0x1),
	UMASK(0xa4, 0x10, 0x8), UMASK(0xb1, 0x01, 0x8),	    UMASK(0xcd, 0x01, 0x3fc),
	UMASK(0xcd, 0x02, 0x3), UMASK(0xd0, 0x87, ANY_ROW), EVENTS(0xd0, 0xdf, 0xf),
	UMASK(0xe0, 0x00, 0xf), {}
};

#define OFFCORE0(code, valid)	{ code, PMC_EXTRA_OFFCORE0, valid }
#define OFFCORE1(code, valid)	{ code, PMC_EXTRA_OFFCORE1, valid }
#define FRONTEND(code, valid)	{ code, PMC_EXTRA_FRONTEND, valid }

static const struct pmc_intel_extra no_extras[] = { {} };

static const struct pmc_intel_extra nehalem_extras[] = {
	OFFCORE0(0x01b7, 0xffff),
	{}
};

static const struct pmc_intel_extra westmere_extras[] = {
	OFFCORE0(0x01b7, 0xffff), OFFCORE1(0x01bb, 0xffff),
	{}
};

static const struct pmc_intel_extra client_extras[] = {
	OFFCORE0(0x01b7, 0x3f807f8fff), OFFCORE1(0x01bb, 0x3f807f8fff),
	{}
};

static const struct pmc_intel_extra server_extras[] = {
	OFFCORE0(0x01b7, 0x3fffff8fff), OFFCORE1(0x01bb, 0x3fffff8fff),
	{}
};

static const struct pmc_intel_extra skylake_extras[] = {
	OFFCORE0(0x01b7, 0x3fffff8fff), OFFCORE1(0x01bb, 0x3fffff8fff),
	FRONTEND(0x01c6, 0x7fff17),
	{}
};

static const struct pmc_intel_extra icelake_extras[] = {
	OFFCORE0(0x01b7, 0x3fffffbfff), OFFCORE1(0x01bb, 0x3fffffbfff),
	FRONTEND(0x01c6, 0x7fff17),
	{}
};

static const struct pmc_intel_extra goldencove_extras[] = {
	OFFCORE0(0x012a, 0x3fffffffff), OFFCORE1(0x012b, 0x3fffffffff),
	FRONTEND(0x01c6, 0x7fff1f), FRONTEND(0x40ad, 0x7), FRONTEND(0x04c2, 0x8),
	{}
};

static const struct pmc_intel_extra redwoodcove_extras[] = {
	OFFCORE0(0x012a, 0x3fffffffff), OFFCORE1(0x012b, 0x3fffffffff),
	FRONTEND(0x02c6, 0x9), FRONTEND(0x03c6, 0x7fff1f),
	FRONTEND(0x40ad, 0x7), FRONTEND(0x04c2, 0x8),
	{}
};

static const struct pmc_intel_extra lioncove_extras[] = {
	OFFCORE0(0x012a, 0xfffffffffff), OFFCORE1(0x012b, 0xfffffffffff),
	FRONTEND(0x02c6, 0x9), FRONTEND(0x03c6, 0x7fff1f),
	FRONTEND(0x40ad, 0xf), FRONTEND(0x04c2, 0x8),
	{}
};

static const struct pmc_intel_extra silvermont_extras[] = {
	OFFCORE0(0x01b7, 0x768005ffff), OFFCORE1(0x02b7, 0x368005ffff),
	{}
};

static const struct pmc_intel_extra knights_extras[] = {
	OFFCORE0(0x01b7, 0x799ffbb6e7), OFFCORE1(0x02b7, 0x399ffbffe7),
	{}
};

static const struct pmc_intel_extra goldmont_extras[] = {
	OFFCORE0(0x01b7, 0x760005ffbf), OFFCORE1(0x02b7, 0x360005ffbf),
	{}
};

static const struct pmc_intel_extra tremont_extras[] = {
	OFFCORE0(0x01b7, 0x800ff0ffffff9fff), OFFCORE1(0x02b7, 0xff0ffffff9fff),
	{}
};

static const struct pmc_intel_extra gracemont_extras[] = {
	OFFCORE0(0x01b7, 0x3fffffffff), OFFCORE1(0x02b7, 0x3fffffffff),
	{}
};

static const struct pmc_intel_extra crestmont_extras[] = {
	OFFCORE0(0x01b7, 0x800ff3ffffffffff), OFFCORE1(0x02b7, 0xff3ffffffffff),
	{}
};

#define MODEL(name, ...)	static const struct pmc_intel_model name = { __VA_ARGS__ }

MODEL(architectural, no_rules, no_extras);
MODEL(core, core_rules, no_extras, PMC_QUIRK_ONE_ENABLE | PMC_QUIRK_BUS_EVENTS);
MODEL(core2, core2_rules, no_extras, PMC_QUIRK_BUS_EVENTS);
MODEL(nehalem, nehalem_rules, nehalem_extras, PMC_QUIRK_RESET | PMC_QUIRK_SHARED_OFFCORE);
MODEL(westmere, westmere_rules, westmere_extras, PMC_QUIRK_RESET | PMC_QUIRK_SHARED_OFFCORE);
MODEL(sandybridge, sandybridge_rules, client_extras, PMC_QUIRK_SMT_LEAK);
MODEL(sandybridge_x, sandybridge_rules, server_extras, PMC_QUIRK_SMT_LEAK);
MODEL(ivybridge, ivybridge_rules, client_extras, PMC_QUIRK_SMT_LEAK);
MODEL(haswell, ivybridge_rules, server_extras, PMC_QUIRK_SMT_LEAK);
MODEL(broadwell, ivybridge_rules, server_extras);
MODEL(skylake, skylake_rules, skylake_extras);
MODEL(icelake, icelake_rules, icelake_extras);
MODEL(goldencove, goldencove_rules, goldencove_extras);
MODEL(redwoodcove, goldencove_rules, redwoodcove_extras);
MODEL(lioncove, lioncove_rules, lioncove_extras);
MODEL(bonnell, no_rules, no_extras, PMC_QUIRK_BUS_EVENTS);
MODEL(silvermont, no_rules, silvermont_extras);
MODEL(knights, no_rules, knights_extras);
MODEL(goldmont, no_rules, goldmont_extras);
MODEL(tremont, no_rules, tremont_extras);
MODEL(gracemont, no_rules, gracemont_extras);
MODEL(crestmont, no_rules, crestmont_extras);

/* Family 6, by model number. */
static const struct {
	const struct pmc_intel_model *main, *atom;
	u8 models[8];
} cpus[] = {
	{ &core, NULL, { 0x0e } },
	{ &core2, NULL, { 0x0f, 0x16, 0x17, 0x1d } },
	{ &nehalem, NULL, { 0x1a, 0x1e, 0x1f, 0x2e } },
	{ &westmere, NULL, { 0x25, 0x2c, 0x2f } },
	{ &sandybridge, NULL, { 0x2a } },
	{ &sandybridge_x, NULL, { 0x2d } },
	{ &ivybridge, NULL, { 0x3a } },
	{ &haswell, NULL, { 0x3e, 0x3c, 0x3f, 0x45, 0x46 } },
	{ &broadwell, NULL, { 0x3d, 0x47, 0x4f, 0x56 } },
	{ &skylake, NULL, { 0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 } },
	{ &icelake, NULL, { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 } },
	{ &goldencove, &gracemont, { 0x8f, 0xcf, 0x97, 0x9a, 0xb7, 0xba, 0xbf } },
	{ &redwoodcove, &crestmont, { 0xaa, 0xac, 0xad, 0xae, 0xb5 } },
	{ &lioncove, &crestmont, { 0xbd, 0xc5, 0xc6, 0xcc, 0xd5 } },
	{ &bonnell, NULL, { 0x1c, 0x26, 0x27, 0x35, 0x36 } },
	{ &silvermont, NULL, { 0x37, 0x4a, 0x4c, 0x4d, 0x5a } },
	{ &knights, NULL, { 0x57, 0x85 } },
	{ &goldmont, NULL, { 0x5c, 0x5f, 0x7a } },
	{ &tremont, NULL, { 0x86, 0x96, 0x9c } },
	{ &gracemont, NULL, { 0xbe } },
	{ &crestmont, NULL, { 0xaf, 0xb6, 0xdd } },
};

/* clang-format on */

const struct pmc_intel_model *pmc_intel_model(u32 core_id)
{
	if (boot_cpu_data.x86 != 6 || !boot_cpu_data.x86_model)
		return &architectural;
	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		if (!memchr(cpus[i].models, boot_cpu_data.x86_model, sizeof(cpus[i].models)))
			continue;
		if (core_id >> 24 == PMC_INTEL_ATOM_TYPE && cpus[i].atom)
			return cpus[i].atom;
		return cpus[i].main;
	}
	return &architectural;
}
