// SPDX-License-Identifier: MIT
/* Which CPU this is, by libpfm4's name and by FreeBSD's number. */
#include <string.h>

#include "events.h"

#define INTEL(name, uncore, cputype, design, ...)                          \
	{                                                                  \
		name, uncore, PMC_CPU_INTEL_##cputype, DESIGN_##design, 6, \
		{                                                          \
			__VA_ARGS__                                        \
		}                                                          \
	}
#define UNNUMBERED(name, design, ...)                            \
	{                                                        \
		name, NULL, PMC_CPU_GENERIC, DESIGN_##design, 6, \
		{                                                \
			__VA_ARGS__                              \
		}                                                \
	}
#define AMD(name, uncore, design, family, first, last)                          \
	{                                                                       \
		"amd64_" name, uncore, PMC_CPU_AMD_K8, DESIGN_##design, family, \
		{                                                               \
			first, last                                             \
		}                                                               \
	}

/* The first match wins. A hybrid CPU's E core follows its P core. */
static const struct model models[] = {
	INTEL("coreduo", NULL, CORE, YONAH, 0x0e),
	INTEL("core", NULL, CORE2, CORE2, 0x0f, 0x16),
	INTEL("core", NULL, CORE2EXTREME, CORE2, 0x17, 0x1d),
	INTEL("atom", NULL, ATOM, BONNELL, 0x1c, 0x26, 0x27, 0x35, 0x36),
	INTEL("nhm", "nhm_unc", COREI7, NEHALEM, 0x1a, 0x1e, 0x1f),
	INTEL("nhm_ex", NULL, NEHALEM_EX, NEHALEM, 0x2e),
	INTEL("wsm", "wsm_unc", WESTMERE, WESTMERE, 0x25),
	INTEL("wsm_dp", "wsm_unc", WESTMERE, WESTMERE, 0x2c),
	INTEL("wsm_dp", NULL, WESTMERE_EX, WESTMERE, 0x2f),
	INTEL("snb", NULL, SANDYBRIDGE, SANDY_BRIDGE, 0x2a),
	INTEL("snb_ep", NULL, SANDYBRIDGE_XEON, SANDY_BRIDGE, 0x2d),
	INTEL("ivb", NULL, IVYBRIDGE, IVY_BRIDGE, 0x3a),
	INTEL("ivb_ep", NULL, IVYBRIDGE_XEON, IVY_BRIDGE, 0x3e),
	INTEL("hsw", NULL, HASWELL, HASWELL, 0x3c, 0x45, 0x46),
	INTEL("hsw_ep", NULL, HASWELL_XEON, HASWELL, 0x3f),
	INTEL("bdw", NULL, BROADWELL, BROADWELL, 0x3d, 0x47),
	INTEL("bdw_ep", NULL, BROADWELL_XEON, BROADWELL, 0x4f, 0x56),
	INTEL("skl", NULL, SKYLAKE, SKYLAKE, 0x5e, 0x4e, 0x8e, 0x9e, 0xa5, 0xa6),
	INTEL("skx", NULL, SKYLAKE_XEON, SKYLAKE, 0x55),
	INTEL("clx", NULL, SKYLAKE_XEON, SKYLAKE, 0x55),
	INTEL("icl", NULL, ICELAKE, ICE_LAKE, 0x7e, 0x7d, 0x8c, 0x8d, 0x9d, 0xa7),
	INTEL("icx", NULL, ICELAKE_XEON, ICE_LAKE, 0x6a, 0x6c),
	UNNUMBERED("spr", GOLDEN_COVE, 0x8f, 0xcf),
	INTEL("adl_glc", NULL, ALDERLAKE, GOLDEN_COVE, 0x97, 0x9a, 0xb7, 0xba, 0xbf),
	UNNUMBERED("adl_grt", GRACEMONT, 0xbe),
	INTEL("slm", NULL, ATOM_SILVERMONT, SILVERMONT, 0x37, 0x4a, 0x4c, 0x4d, 0x5a),
	INTEL("glm", NULL, ATOM_GOLDMONT, GOLDMONT, 0x5c, 0x5f),
	INTEL("glp", NULL, ATOM_GOLDMONT_P, GOLDMONT_PLUS, 0x7a),
	INTEL("tmt", NULL, ATOM_TREMONT, TREMONT, 0x86, 0x96, 0x9c),
	UNNUMBERED("knl", KNIGHTS, 0x57),
	UNNUMBERED("knm", KNIGHTS, 0x85),
	AMD("k7", NULL, K8, 0x06, 0x00, 0xff),
	AMD("k8_revb", NULL, K8, 0x0f, 0x00, 0x03),
	AMD("k8_revc", NULL, K8, 0x0f, 0x04, 0x0f),
	AMD("k8_revd", NULL, K8, 0x0f, 0x10, 0x1f),
	AMD("k8_reve", NULL, K8, 0x0f, 0x20, 0x3f),
	AMD("k8_revg", NULL, K8, 0x0f, 0x60, 0x8f),
	AMD("k8_revf", NULL, K8, 0x0f, 0x40, 0xff),
	AMD("fam10h_barcelona", NULL, K8, 0x10, 0x00, 0x03),
	AMD("fam10h_shanghai", NULL, K8, 0x10, 0x04, 0x07),
	AMD("fam10h_istanbul", NULL, K8, 0x10, 0x08, 0xff),
	AMD("fam11h_turion", NULL, K8, 0x11, 0x00, 0xff),
	AMD("fam12h_llano", NULL, K8, 0x12, 0x00, 0xff),
	AMD("fam14h_bobcat", NULL, K8, 0x14, 0x00, 0xff),
	AMD("fam15h_interlagos", NULL, BULLDOZER, 0x15, 0x00, 0xff),
	AMD("fam16h", NULL, K8, 0x16, 0x00, 0xff),
	AMD("fam17h_zen1", NULL, ZEN1, 0x17, 0x00, 0x2f),
	AMD("fam17h_zen2", NULL, ZEN2, 0x17, 0x30, 0xff),
	AMD("fam17h_zen1", NULL, ZEN1, 0x18, 0x00, 0xff),
	AMD("fam19h_zen4", NULL, ZEN4, 0x19, 0x10, 0x1f),
	AMD("fam19h_zen4", NULL, ZEN4, 0x19, 0x60, 0xff),
	AMD("fam19h_zen3", "amd64_fam19h_zen3_l3", ZEN2, 0x19, 0x00, 0x5f),
	AMD("fam1ah_zen5", "amd64_fam1ah_zen5_l3", ZEN4, 0x1a, 0x00, 0xff),
};

static const struct model other_intel = {
	"ix86arch", NULL, PMC_CPU_GENERIC, DESIGN_UNKNOWN, 6, {}
};

static const struct model other_amd = AMD("other", NULL, UNKNOWN, 0, 0, 0);

static bool describes(const struct model *model, const struct pmc_op_getcpuinfo *machine)
{
	if (model->family != machine->out_family)
		return false;
	if (model->cputype == PMC_CPU_AMD_K8)
		return machine->out_vendor == PMC_VENDOR_AMD &&
		       machine->out_model >= model->numbers[0] &&
		       machine->out_model <= model->numbers[1];
	return machine->out_vendor == PMC_VENDOR_INTEL && machine->out_model &&
	       memchr(model->numbers, (int)machine->out_model, sizeof(model->numbers));
}

static const struct model *identify(const struct pmc_op_getcpuinfo *machine)
{
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++) {
		if (!describes(model, machine))
			continue;
		/* Cascade Lake differs from Skylake-SP only in its stepping. */
		if (model->cputype == PMC_CPU_INTEL_SKYLAKE_XEON && machine->out_stepping >= 5)
			return model + 1;
		return model;
	}
	return machine->out_vendor == PMC_VENDOR_AMD ? &other_amd : &other_intel;
}

enum pmc_cputype libpmc_cputype(const struct pmc_op_getcpuinfo *machine)
{
	return identify(machine)->cputype;
}

const struct model *libpmc_model(const struct target *target)
{
	const struct model *model = target->named ? target->named : identify(target->machine);

	if (model->cputype == PMC_CPU_INTEL_ALDERLAKE &&
	    core_type_of(target)->id >> 24 == CORE_TYPE_ATOM)
		return model + 1;
	return model;
}

const struct model *libpmc_next_model(const struct model *model)
{
	model = model ? model + 1 : models;
	return model < models + ARRAY_SIZE(models) ? model : NULL;
}

static bool names_uncore(const struct model *model, struct word name)
{
	return model->uncore && word_is(name, model->uncore);
}

const struct model *libpmc_model_named(struct word name)
{
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++) {
		if (word_is(name, model->name) || names_uncore(model, name))
			return model;
	}
	return word_is(name, other_intel.name) ? &other_intel : NULL;
}

unsigned int libpmc_units_present(const struct target *target)
{
	const struct pmc_op_getcpuinfo *machine = target->machine;
	unsigned int units = BIT(UNIT_TSC) | BIT(UNIT_SOFT);

	if (machine->out_ncore_types)
		units |= BIT(core_unit(target));
	if (core_type_of(target)->rows >> PMC_ROW_FIXED_SHIFT)
		units |= BIT(UNIT_IAF);
	if (machine->out_flags & PMC_INFO_L3)
		units |= BIT(UNIT_L3);
	if (machine->out_flags & PMC_INFO_DF)
		units |= BIT(UNIT_DF);
	for (unsigned int i = 0; i < machine->out_nclass; i++) {
		if (machine->out_classes[i].pm_class == PMC_CLASS_UCP)
			units |= BIT(UNIT_UCP) | BIT(UNIT_UCF);
	}
	return units;
}

static void imagine_intel(const struct model *model, struct pmc_op_getcpuinfo *machine)
{
	uint32_t *rows = &machine->out_core_types[0].rows;

	machine->out_vendor = PMC_VENDOR_INTEL;
	if (model->design != DESIGN_YONAH)
		*rows |= PMC_ROW_FIXED(0) | PMC_ROW_FIXED(1) | PMC_ROW_FIXED(2);
	if (model->design == DESIGN_ICE_LAKE || model->design == DESIGN_GOLDEN_COVE)
		*rows |= PMC_ROW_FIXED(3);
	if (!strncmp(model->name, "adl_", 4))
		machine->out_core_types[0].id =
			(model->design == DESIGN_GRACEMONT ? CORE_TYPE_ATOM : CORE_TYPE_CORE) << 24;
	if (model->uncore)
		machine->out_classes[machine->out_nclass++].pm_class = PMC_CLASS_UCP;
}

/* What the driver would say of @model, as far as names depend on it. */
static void imagine(const struct model *model, struct pmc_op_getcpuinfo *machine)
{
	*machine = (struct pmc_op_getcpuinfo){
		.out_family = model->family,
		.out_model = model->numbers[0],
		.out_ncore_types = 1,
		.out_core_types[0].rows = PMC_ROW_FIXED(0) - 1,
	};
	if (model->cputype != PMC_CPU_AMD_K8) {
		imagine_intel(model, machine);
		return;
	}
	machine->out_vendor = PMC_VENDOR_AMD;
	machine->out_perfmon = model->design >= DESIGN_ZEN4 ? 2 : 1;
	if (model->design >= DESIGN_ZEN1)
		machine->out_flags = PMC_INFO_L3 | PMC_INFO_DF;
}

static int unknown_model(const char *name)
{
	char known[1024], *end = known;

	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++) {
		if (libpmc_model_named(word_of(model->name)) == model)
			end = stpcpy(stpcpy(end, model->name), ", ");
	}
	return libpmc_fail(EINVAL, "unknown CPU model '%.64s'; use one of %s%s", name, known,
			   other_intel.name);
}

int libpmc_find_target(const char *name, struct pmc_op_getcpuinfo *storage, struct target *target)
{
	struct word word = { name, name ? (int)strnlen(name, PMC_NAME_MAX) : 0 };

	*target = (struct target){ .machine = storage, .units = UNITS_ALL };
	if (!name) {
		target->machine = libpmc_machine();
		return target->machine ? 0 : -1;
	}
	target->named = libpmc_model_named(word);
	if (!target->named)
		return unknown_model(name);
	if (names_uncore(target->named, word))
		target->units = UNITS_UNCORE;
	imagine(target->named, storage);
	return 0;
}
