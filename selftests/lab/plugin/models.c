// SPDX-License-Identifier: GPL-2.0-only
/* The PMU of each CPU in ../cpus. */
#include <string.h>

#include "model.h"

#define INTEL_SELECT_V1 (BITS(31, 0) & ~BIT(21))
#define INTEL_SELECT_V3 BITS(31, 0)
#define AMD_SELECT_K8	INTEL_SELECT_V1
#define AMD_SELECT	((AMD_SELECT_K8 & ~BIT(19)) | BITS(35, 32) | BITS(41, 40))
#define BANK_SELECT	(BITS(15, 0) | BIT(22))
#define UNCORE_SELECT	(BANK_SELECT | BITS(18, 17) | BIT(20) | BITS(31, 23))

#define AMD_NMI_DELAY 300

static bool umask_1(u8 umask)
{
	return umask == 1;
}

static bool umask_2(u8 umask)
{
	return umask == 2;
}

static bool umask_4_or_8(u8 umask)
{
	return umask == 4 || umask == 8;
}

static bool umask_8_or_12(u8 umask)
{
	return umask == 8 || umask == 12;
}

static bool umask_1_2_or_8(u8 umask)
{
	return umask == 1 || umask == 2 || umask == 8;
}

static bool several_bits(u8 umask)
{
	return umask & (umask - 1);
}

/* clang-format off */
static const struct constraint core_duo[] = {
	{ 0x11, 0x13, 0x2, NULL },
	{ 0x14, 0x14, 0x1, NULL },
	{ 0x19, 0x19, 0x2, NULL },
	{ 0xc1, 0xc1, 0x1, NULL },
	{},
};

static const struct constraint core2[] = {
	{ 0x10, 0x10, 0x1, NULL },
	{ 0x11, 0x13, 0x2, NULL },
	{ 0x14, 0x14, 0x1, NULL },
	{ 0x18, 0x18, 0x1, NULL },
	{ 0x19, 0x19, 0x2, NULL },
	{ 0xa1, 0xa1, 0x1, NULL },
	{ 0xc9, 0xc9, 0x1, NULL },
	{ 0xcb, 0xcb, 0x1, NULL },
	{},
};

static const struct constraint nehalem[] = {
	{ 0x40, 0x43, 0x3, NULL },
	{ 0x48, 0x48, 0x3, NULL },
	{ 0x4c, 0x4c, 0x3, NULL },
	{ 0x4e, 0x4e, 0x3, NULL },
	{ 0x51, 0x53, 0x3, NULL },
	{ 0x63, 0x63, 0x3, NULL },
	{},
};

static const struct constraint westmere[] = {
	{ 0x4c, 0x4c, 0x3, NULL },
	{ 0x4e, 0x4e, 0x3, NULL },
	{ 0x51, 0x52, 0x3, NULL },
	{ 0x60, 0x60, 0x1, NULL },
	{ 0x63, 0x63, 0x3, NULL },
	{ 0xb3, 0xb3, 0x1, NULL },
	{},
};

static const struct constraint haswell[] = {
	{ 0x48, 0x48, 0x4, umask_1 },
	{ 0xa3, 0xa3, 0x4, umask_8_or_12 },
	{ 0xc0, 0xc0, 0x2, umask_1 },
	{ 0xcd, 0xcd, 0x8, NULL },
	{ 0xd0, 0xd3, 0xf, NULL },
	{},
};

static const struct constraint skylake[] = {
	{ 0xc0, 0xc0, 0x2, umask_1 },
	{ 0xc6, 0xc6, 0xf, NULL },
	{ 0xcd, 0xcd, 0xf, NULL },
	{ 0xd0, 0xd2, 0xf, NULL },
	{},
};

static const struct constraint golden_cove[] = {
	{ 0x2e, 0x2e, 0xff, NULL },
	{ 0x3c, 0x3c, 0xff, NULL },
	{ 0x01, 0x8f, 0x0f, NULL },
	{ 0xa3, 0xa3, 0x0f, umask_1_2_or_8 },
	{ 0xa4, 0xa4, 0x01, umask_4_or_8 },
	{ 0xcd, 0xcd, 0x01, umask_2 },
	{ 0xce, 0xce, 0x01, NULL },
	{ 0xd0, 0xdf, 0x0f, NULL },
	{},
};

/* Each unit of the core is wired to its own counters; northbridge events to none. */
static const struct constraint family_15h[] = {
	{ 0x003, 0x003, 0x08, NULL },
	{ 0x004, 0x004, 0x08, several_bits },
	{ 0x00b, 0x00b, 0x08, NULL },
	{ 0x00d, 0x00d, 0x08, NULL },
	{ 0x000, 0x01f, 0x38, NULL },
	{ 0x023, 0x023, 0x07, NULL },
	{ 0x02d, 0x02d, 0x08, NULL },
	{ 0x02e, 0x02e, 0x09, NULL },
	{ 0x031, 0x031, 0x00, several_bits },
	{ 0x031, 0x031, 0x07, NULL },
	{ 0x043, 0x043, 0x07, NULL },
	{ 0x045, 0x046, 0x07, NULL },
	{ 0x054, 0x055, 0x07, NULL },
	{ 0x020, 0x05f, 0x3f, NULL },
	{ 0x08f, 0x08f, 0x01, NULL },
	{ 0x060, 0x09f, 0x07, NULL },
	{ 0x0c0, 0x0cf, 0x3f, NULL },
	{ 0x0d0, 0x0da, 0x07, NULL },
	{ 0x0db, 0x0df, 0x3f, NULL },
	{ 0x100, 0x11f, 0x38, NULL },
	{ 0x120, 0x15f, 0x3f, NULL },
	{ 0x187, 0x188, 0x01, NULL },
	{ 0x160, 0x19f, 0x07, NULL },
	{ 0x1c0, 0x1c0, 0x38, NULL },
	{ 0x1c1, 0x1cf, 0x3f, NULL },
	{ 0x1d6, 0x1d6, 0x3f, NULL },
	{ 0x1d8, 0x1d8, 0x3f, NULL },
	{ 0x1d0, 0x1df, 0x07, NULL },
	{ 0x000, 0xfff, 0x00, NULL },
	{},
};

static const struct model models[] = {
	{
		.name = "coreduo", .version = 1, .width = 40, .select_bits = INTEL_SELECT_V1,
		.errata = ONE_ENABLE_BIT,
		.core = { .gp = 2, .constraints = core_duo },
	}, {
		.name = "core2", .version = 2, .width = 40, .select_bits = INTEL_SELECT_V1,
		.core = { .gp = 2, .fixed = 0x7, .constraints = core2 },
	}, {
		.name = "atom", .version = 3, .width = 40, .select_bits = INTEL_SELECT_V3,
		.core = { .gp = 2, .fixed = 0x7 },
	}, {
		.name = "nehalem", .version = 3, .width = 48, .select_bits = INTEL_SELECT_V3,
		.errata = NEEDS_RESET, .shared_offcore = true,
		.core = { .gp = 4, .fixed = 0x7, .constraints = nehalem,
			  .offcore_events = { 0x01b7 }, .offcore_bits = 0xffff },
		.uncore = { .counters = 8, .select_bits = UNCORE_SELECT },
	}, {
		.name = "westmere", .version = 3, .width = 48, .select_bits = INTEL_SELECT_V3,
		.errata = NEEDS_RESET, .shared_offcore = true,
		.core = { .gp = 4, .fixed = 0x7, .constraints = westmere,
			  .offcore_events = { 0x01b7, 0x01bb }, .offcore_bits = 0xffff },
		.uncore = { .counters = 8, .select_bits = UNCORE_SELECT },
	}, {
		.name = "haswell", .version = 3, .width = 48, .select_bits = INTEL_SELECT_V3,
		.full_width_writes = true, .errata = LEAKS_TO_SIBLING,
		.core = { .gp = 4, .fixed = 0x7, .constraints = haswell,
			  .offcore_events = { 0x01b7, 0x01bb }, .offcore_bits = 0x3fffff8fff },
	}, {
		.name = "skylake", .version = 4, .width = 48, .select_bits = INTEL_SELECT_V3,
		.full_width_writes = true,
		.core = { .gp = 4, .fixed = 0x7, .constraints = skylake,
			  .offcore_events = { 0x01b7, 0x01bb }, .offcore_bits = 0x3fffff8fff },
	}, {
		.name = "alderlake", .version = 5, .width = 48, .select_bits = INTEL_SELECT_V1,
		.full_width_writes = true, .gp_reference_cycles = true,
		.core = { .gp = 8, .fixed = 0xf, .hybrid_type = 0x40, .topdown = true,
			  .constraints = golden_cove,
			  .offcore_events = { 0x012a, 0x012b }, .offcore_bits = 0x3fffffffff },
		.small_core = { .gp = 6, .fixed = 0x7, .hybrid_type = 0x20,
				.offcore_events = { 0x01b7, 0x02b7 },
				.offcore_bits = 0x3fffffffff },
	}, {
		.name = "future", .version = 4, .width = 48, .select_bits = INTEL_SELECT_V3,
		.full_width_writes = true,
		.core = { .gp = 8, .fixed = 0x7,
			  .offcore_events = { 0x01b7, 0x01bb }, .offcore_bits = 0x3fffff8fff },
	}, {
		.name = "k8", .amd = true, .width = 48, .select_bits = AMD_SELECT_K8,
		.nmi_delay = AMD_NMI_DELAY,
		.core = { .gp = 4 },
	}, {
		.name = "bulldozer", .amd = true, .width = 48, .select_bits = AMD_SELECT,
		.nmi_delay = AMD_NMI_DELAY,
		.core = { .gp = 6, .constraints = family_15h },
	}, {
		.name = "zen2", .amd = true, .width = 48, .select_bits = AMD_SELECT,
		.nmi_delay = AMD_NMI_DELAY, .errata = NEEDS_MERGE,
		.core = { .gp = 6 },
		.l3 = { .counters = 6, .select_bits = BANK_SELECT | BITS(51, 48) | BITS(63, 56),
			.everything = BITS(51, 48) | BITS(63, 56),
			.filters = { BITS(51, 48), BITS(63, 56) } },
		.df = { .counters = 4, .select_bits = BANK_SELECT | BITS(35, 32) | BITS(60, 59) },
	}, {
		.name = "zen4", .amd = true, .version = 2, .width = 48, .select_bits = AMD_SELECT,
		.nmi_delay = AMD_NMI_DELAY, .errata = NEEDS_MERGE,
		.core = { .gp = 6 },
		.l3 = { .counters = 6,
			.select_bits = BANK_SELECT | BITS(44, 42) | BITS(50, 46) | BITS(57, 56),
			.everything = BITS(47, 46) | BITS(57, 56), .filters = { BITS(57, 56) } },
		.df = { .counters = 16, .select_bits = BANK_SELECT | BITS(27, 24) | BITS(37, 32) },
	}, {
		.name = "none",
	},
};

/* clang-format on */

const struct model *find_model(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		if (!strcmp(models[i].name, name))
			return &models[i];
	return NULL;
}
