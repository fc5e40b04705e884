// SPDX-License-Identifier: MIT
/* The names of hwpmc and of Intel's manuals that libpfm4 lacks. */
#include "catalog.h"

#define PMC0 PMC_ROW_GENERAL(0)

static const struct own_event architectural[] = {
	{ "INSTRUCTIONS_RETIRED", 0x00c0, 0, "Instructions retired" },
	{ "INST_RETIRED.ANY", 0x00c0, 0, "Instructions retired" },
	{ "INSTR_RETIRED.ANY", 0x00c0, 0, "Instructions retired" },
	{ "CPU_CLK_UNHALTED.CORE", 0x003c, 0, "Core cycles while not halted" },
	{ "CPU_CLK_UNHALTED.THREAD", 0x003c, 0, "Core cycles while not halted" },
	{ "INSTRUCTION_RETIRED", 0x00c0, 0, "Instructions retired" },
	{ "UNHALTED_CORE_CYCLES", 0x003c, 0, "Core cycles while not halted" },
	{ "UNHALTED_REFERENCE_CYCLES", 0x013c, 0, "Bus or crystal cycles while not halted" },
	{ "BRANCH_INSTRUCTIONS_RETIRED", 0x00c4, 0, "Branch instructions retired" },
	{ "MISPREDICTED_BRANCH_RETIRED", 0x00c5, 0, "Mispredicted branch instructions retired" },
	{ "BRANCH_INSTRUCTION_RETIRED", 0x00c4, 0, "Branch instructions retired" },
	{ "BRANCH_MISSES_RETIRED", 0x00c5, 0, "Mispredicted branch instructions retired" },
	{ 0 },
};

static const struct own_event fixed[] = {
	{ "CPU_CLK_UNHALTED.REF", 0x0300, 0, "Cycles at the TSC's rate while not halted" },
	{ "CPU_CLK_UNHALTED.REF_TSC", 0x0300, 0, "Cycles at the TSC's rate while not halted" },
	{ 0 },
};

static const struct own_event core2[] = {
	{ "MISALIGN_MEM_REF", 0x0005, 0, "Misaligned memory references" },
	{ "L0_DTLB_MISSES.MISS_LD", 0x0408, 0, "Loads that missed the level 0 data TLB" },
	{ "L2_RQSTS.SELF.DEMAND.I_STATE", 0x412e, 0, "This core's demand requests that missed L2" },
	{ "L2_RQSTS.SELF.DEMAND.MESI", 0x4f2e, 0, "This core's demand requests to L2" },
	{ "L1D_CACHE_LOCK_DURATION", 0x1042, 0, "Cycles in which an L1 data line was locked" },
	{ "RS_UOPS_DISPATCHED.PORT0", 0x01a1, PMC0, "Cycles with a micro-op sent to port 0" },
	{ "RS_UOPS_DISPATCHED.PORT1", 0x02a1, PMC0, "Cycles with a micro-op sent to port 1" },
	{ "RS_UOPS_DISPATCHED.PORT2", 0x04a1, PMC0, "Cycles with a micro-op sent to port 2" },
	{ "RS_UOPS_DISPATCHED.PORT3", 0x08a1, PMC0, "Cycles with a micro-op sent to port 3" },
	{ "RS_UOPS_DISPATCHED.PORT4", 0x10a1, PMC0, "Cycles with a micro-op sent to port 4" },
	{ "RS_UOPS_DISPATCHED.PORT5", 0x20a1, PMC0, "Cycles with a micro-op sent to port 5" },
	{ "UOPS_RETIRED.L2_IND_BR", 0x01c2, 0, "hwpmc's spelling of UOPS_RETIRED.LD_IND_BR" },
	{ "SIMD_SAT_INST_RETIRED", 0x00cf, 0, "Saturating SIMD instructions retired" },
	{ "SEG_REG_RENAME.ES", 0x01d5, 0, "Renames of ES" },
	{ "SEG_REG_RENAME.DS", 0x02d5, 0, "Renames of DS" },
	{ "SEG_REG_RENAME.FS", 0x04d5, 0, "Renames of FS" },
	{ "SEG_REG_RENAME.GS", 0x08d5, 0, "Renames of GS" },
	{ "SEG_REG_RENAME.ANY", 0x0fd5, 0, "Renames of any segment register" },
	{ 0 },
};

#define TABLES_MAX 3

static int find_tables(const struct target *target, const struct own_event **tables)
{
	enum design design = libpmc_model(target)->design;
	int n = 0;

	if (target->machine->out_vendor != PMC_VENDOR_INTEL || !wants(target, UNIT_IAP))
		return 0;
	if (design == DESIGN_YONAH || design == DESIGN_CORE2)
		tables[n++] = design == DESIGN_YONAH ? libpmc_yonah_events : core2;
	tables[n++] = architectural;
	if (core_type_of(target)->rows & PMC_ROW_FIXED(2))
		tables[n++] = fixed;
	return n;
}

static struct event event_of(const struct own_event *own)
{
	return (struct event){
		.unit = UNIT_IAP,
		.config = { .select = own->select & ~OWN_DEFAULTS, .rows = own->rows },
		.settled = own->select & OWN_DEFAULTS ? 0 : PMC_SELECT_UMASK,
	};
}

int libpmc_own_find(const struct spec *spec, const struct target *target, struct event *event)
{
	const struct own_event *tables[TABLES_MAX], *best = NULL;
	int n = find_tables(target, tables), longest = 0;

	for (int i = 0; i < n; i++) {
		for (const struct own_event *own = tables[i]; own->name; own++) {
			int length = libpmc_match(spec, own->name);

			if (length > longest) {
				longest = length;
				best = own;
			}
		}
	}
	if (!best)
		return NOT_FOUND;
	*event = event_of(best);
	event->tag = libpmc_tag(best->name);
	event->used_terms = libpmc_terms_within(spec, longest);
	return 0;
}

int libpmc_own_walk(const struct target *target, const struct walker *walker)
{
	const struct own_event *tables[TABLES_MAX];
	int n = find_tables(target, tables), ret = 0;

	for (int i = 0; i < n; i++) {
		for (const struct own_event *own = tables[i]; !ret && own->name; own++) {
			struct listing listing = { own->name, own->description, event_of(own), 0,
						   NULL };

			ret = walker->visit(&listing, target, walker->data);
		}
	}
	return ret;
}
