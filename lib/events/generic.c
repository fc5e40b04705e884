// SPDX-License-Identifier: MIT
/* The names that need no table: hwpmc's aliases, perf's generic events, tsc and the soft events. */
#include "generic.h"

/* Intel's architectural events, by their bit in CPUID leaf 0xa. */
enum { ARCH_CYCLES, ARCH_INSTRUCTIONS, ARCH_REF, ARCH_LLC, ARCH_LLC_MISS, ARCH_BRANCH, ARCH_MISS };

static const struct {
	uint16_t code;
	uint8_t bit;
} architectural[GENERIC_PORTABLE] = {
	[GENERIC_CYCLES] = { 0x003c, ARCH_CYCLES },
	[GENERIC_INSTRUCTIONS] = { 0x00c0, ARCH_INSTRUCTIONS },
	[GENERIC_BRANCHES] = { 0x00c4, ARCH_BRANCH },
	[GENERIC_BRANCH_MISSES] = { 0x00c5, ARCH_MISS },
	[GENERIC_CACHE_REFERENCES] = { 0x4f2e, ARCH_LLC },
	[GENERIC_CACHE_MISSES] = { 0x412e, ARCH_LLC_MISS },
	[GENERIC_LLC_REFERENCES] = { 0x4f2e, ARCH_LLC },
	[GENERIC_LLC_MISSES] = { 0x412e, ARCH_LLC_MISS },
	[GENERIC_REF_CYCLES] = { 0x013c, ARCH_REF },
	[GENERIC_BUS_CYCLES] = { 0x013c, ARCH_REF },
};

#define NAME(name, unit, code, description)                     \
	{                                                       \
		name, sizeof(name) - 1, unit, code, description \
	}
#define CORE(name, id, description) NAME(name, UNIT_IAP, GENERIC_##id, description)
#define SOFT(name, id, description) NAME(name, UNIT_SOFT, PMC_SOFT_##id, description)

/* Commonest first. A name without a description is another spelling of the one before. */
const struct generic_name libpmc_generic_names[] = {
	CORE("instructions", INSTRUCTIONS, "Instructions retired"),
	CORE("cycles", CYCLES, "Core cycles while not halted"),
	CORE("cpu-cycles", CYCLES, NULL),
	CORE("unhalted-cycles", CYCLES, NULL),
	CORE("branches", BRANCHES, "Branch instructions retired"),
	CORE("branch-instructions", BRANCHES, NULL),
	CORE("branch-misses", BRANCH_MISSES, "Mispredicted branch instructions retired"),
	CORE("branch-mispredicts", BRANCH_MISSES, NULL),
	SOFT("task-clock", TASK_CLOCK, "Nanoseconds on a CPU"),
	SOFT("cpu-clock", TASK_CLOCK, NULL),
	SOFT("context-switches", CONTEXT_SWITCHES, "Context switches"),
	SOFT("cs", CONTEXT_SWITCHES, NULL),
	SOFT("cpu-migrations", CPU_MIGRATIONS, "Moves to another CPU"),
	SOFT("migrations", CPU_MIGRATIONS, NULL),
	SOFT("page-faults", PAGE_FAULTS, "Page faults"),
	SOFT("faults", PAGE_FAULTS, NULL),
	NAME("tsc", UNIT_TSC, 0, "The time-stamp counter"),
	CORE("cache-references", CACHE_REFERENCES,
	     "Cache requests: last level on Intel, L2 on AMD"),
	CORE("cache-misses", CACHE_MISSES, "Cache misses: last level on Intel, L2 on AMD"),
	CORE("llc-reference", LLC_REFERENCES, "Requests to the last-level cache"),
	CORE("llc-references", LLC_REFERENCES, NULL),
	CORE("llc-misses", LLC_MISSES, "Misses in the last-level cache"),
	CORE("ref-cycles", REF_CYCLES, "Cycles at a constant rate while not halted"),
	CORE("bus-cycles", BUS_CYCLES, "Bus or crystal cycles while not halted"),
	CORE("stalled-cycles-frontend", STALLED_FRONTEND, "Cycles in which the front end stalled"),
	CORE("idle-cycles-frontend", STALLED_FRONTEND, NULL),
	CORE("stalled-cycles-backend", STALLED_BACKEND, "Cycles in which the back end stalled"),
	CORE("idle-cycles-backend", STALLED_BACKEND, NULL),
	CORE("interrupts", INTERRUPTS, "Hardware interrupts received"),
	CORE("ic-misses", IC_MISSES, "Instruction cache misses"),
	CORE("dc-misses", DC_MISSES, "Data cache misses"),
	NAME("uclock", UNIT_UCF, 0, "Uncore clock cycles"),
	NAME("clockticks", UNIT_UCF, 0, NULL),
	{ .length = 0 },
};

static uint64_t intel_code(const struct target *target, enum generic id)
{
	const struct pmc_core_type *type = core_type_of(target);

	if (id == GENERIC_REF_CYCLES && type->rows & PMC_ROW_FIXED(2))
		return 0x0300;
	return type->missing_events & BIT(architectural[id].bit) ? 0 : architectural[id].code;
}

static bool has_amd_ref_cycles(const struct pmc_op_getcpuinfo *machine)
{
	if (machine->out_family != 0x19)
		return machine->out_family > 0x19;
	return machine->out_model >= 0x60 || machine->out_model >> 4 == 1;
}

static uint64_t amd_code(const struct target *target, enum generic id)
{
	bool zen = target->machine->out_family >= 0x17;

	switch (id) {
	case GENERIC_CYCLES:
		return 0x0076;
	case GENERIC_INSTRUCTIONS:
		return 0x00c0;
	case GENERIC_BRANCHES:
		return 0x00c2;
	case GENERIC_BRANCH_MISSES:
		return 0x00c3;
	case GENERIC_CACHE_REFERENCES:
		return zen ? 0xff60 : 0x077d;
	case GENERIC_CACHE_MISSES:
		return zen ? 0x0964 : 0x077e;
	case GENERIC_REF_CYCLES:
		return has_amd_ref_cycles(target->machine) ? 0x100000120 : 0;
	default:
		return 0;
	}
}

bool libpmc_generic_code(const struct target *target, enum generic id, struct pmc_config *config)
{
	if (id >= GENERIC_PORTABLE)
		libpmc_design_code(target, id, config);
	else
		config->select = is_amd(target) ? amd_code(target, id) : intel_code(target, id);
	return config->select;
}

static int find_core_code(const struct spec *spec, const struct target *target, enum generic id,
			  struct event *event)
{
	if (!target->machine->out_ncore_types)
		return libpmc_refuse(spec, EOPNOTSUPP, "%s",
				     pmc_explain(target->machine->out_reason));
	event->unit = core_unit(target);
	if (libpmc_generic_code(target, id, &event->config))
		return 0;
	libpmc_refuse(spec, EOPNOTSUPP, "this CPU lacks it; `pmcctl list` shows its events");
	return LACKING;
}

static const struct generic_name *find_name(struct word word)
{
	const struct generic_name *name = libpmc_generic_names;

	while (name->length && (name->length != word.length || !word_is(word, name->name)))
		name++;
	return name->length ? name : NULL;
}

int libpmc_find_generic(const struct spec *spec, const struct target *target, struct event *event)
{
	const struct generic_name *name = find_name(spec->name);
	struct generic_name cache;

	if (!name && libpmc_parse_cache_event(spec->name, &cache))
		name = &cache;
	if (!name || !(target->units & (name->unit == UNIT_IAP ? UNITS_CORE : BIT(name->unit))))
		return NOT_FOUND;
	event->tag = libpmc_tag(name->name);
	if (name->unit == UNIT_IAP)
		return find_core_code(spec, target, name->code, event);
	event->unit = name->unit;
	event->config.select = name->code;
	return 0;
}
