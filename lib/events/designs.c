// SPDX-License-Identifier: MIT
/*
 * The codes of the generic events that differ from one design of core to the
 * next. Where Linux 6.12 has the event, the code is the one that it counts.
 */
#include "generic.h"

/* A cache event's misses follow its accesses. A code of zero says that the design lacks it. */
struct code {
	uint8_t id;
	uint32_t select[2];
	uint64_t extra[2];
};

/* Stands for the design's own offcore response event. */
#define OFFCORE_CODE 0x01b7

/* clang-format off */
#define ACCESSES(cache, op) CACHE_EVENT(CACHE_##cache, OP_##op, RESULT_ACCESS)
#define EVENT(id, select) { GENERIC_##id, { select }, { 0 } }
#define CACHE(cache, op, access, miss) { ACCESSES(cache, op), { access, miss }, { 0 } }
#define OFFCORE(cache, op, access, miss) \
	{ ACCESSES(cache, op), { OFFCORE_CODE, (miss) ? OFFCORE_CODE : 0 }, { access, miss } }
/* The cycles without any such event. */
#define IDLE(select) ((select) | PMC_SELECT_INV | 1 << 24)
#define DESIGN(codes, base) { codes, ARRAY_SIZE(codes), DESIGN_##base }

static const struct code yonah[] = {
	EVENT(INTERRUPTS, 0x00c8),
	EVENT(IC_MISSES, 0x0081),
};

static const struct code core2[] = {
	CACHE(L1D, LOAD, 0x0f40, 0x0140),
	CACHE(L1D, STORE, 0x0f41, 0x0141),
	CACHE(L1D, PREFETCH, 0x104e, 0),
	CACHE(L1I, LOAD, 0x0080, 0x0081),
	CACHE(LLC, LOAD, 0x4f29, 0x4129),
	CACHE(LLC, STORE, 0x4f2a, 0x412a),
	CACHE(DTLB, LOAD, 0x0f40, 0x0208),
	CACHE(DTLB, STORE, 0x0f41, 0x0808),
	CACHE(ITLB, LOAD, 0x00c0, 0x1282),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
};

static const struct code bonnell[] = {
	EVENT(INTERRUPTS, 0x00c8),
	EVENT(IC_MISSES, 0x0280),
	CACHE(L1D, LOAD, 0x2140, 0),
	CACHE(L1D, STORE, 0x2240, 0),
	CACHE(L1I, LOAD, 0x0380, 0x0280),
	CACHE(LLC, LOAD, 0x4f29, 0x4129),
	CACHE(LLC, STORE, 0x4f2a, 0x412a),
	CACHE(DTLB, LOAD, 0x2140, 0x0508),
	CACHE(DTLB, STORE, 0x2240, 0x0608),
	CACHE(ITLB, LOAD, 0x00c0, 0x0282),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
};

static const struct code silvermont[] = {
	EVENT(IC_MISSES, 0x0280),
	CACHE(L1D, LOAD, 0, 0x0104),
	CACHE(L1I, LOAD, 0x0380, 0x0280),
	OFFCORE(LLC, LOAD, 0x10001, 0),
	OFFCORE(LLC, STORE, 0x10002, 0x3680000002),
	OFFCORE(LLC, PREFETCH, 0x10030, 0x3680000030),
	CACHE(DTLB, LOAD, 0, 0x0804),
	CACHE(ITLB, LOAD, 0x00c0, 0x40205),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
};

static const struct code knights[] = {
	OFFCORE(LLC, STORE, 0x10002, 0x3f81f80002),
	OFFCORE(LLC, PREFETCH, 0x10030, 0x3f81f80030),
};

static const struct code goldmont[] = {
	EVENT(INTERRUPTS, 0x01cb),
	EVENT(IC_MISSES, 0x0280),
	CACHE(L1D, LOAD, 0x81d0, 0),
	CACHE(L1D, STORE, 0x82d0, 0),
	CACHE(L1I, LOAD, 0x0380, 0x0280),
	OFFCORE(LLC, LOAD, 0x10001, 0x3600000001),
	OFFCORE(LLC, STORE, 0x10002, 0x3600000002),
	OFFCORE(LLC, PREFETCH, 0x10030, 0x3600000030),
	CACHE(DTLB, LOAD, 0x81d0, 0),
	CACHE(DTLB, STORE, 0x82d0, 0),
	CACHE(ITLB, LOAD, 0x00c0, 0x0481),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
};

static const struct code goldmont_plus[] = {
	CACHE(LLC, PREFETCH, 0, 0),
	CACHE(DTLB, LOAD, 0x81d0, 0x0e08),
	CACHE(DTLB, STORE, 0x82d0, 0x0e49),
};

static const struct code tremont[] = {
	OFFCORE(LLC, LOAD, 0x10001, 0x3f04000001),
	OFFCORE(LLC, STORE, 0x10002, 0x3f04000002),
	CACHE(ITLB, LOAD, 0, 0x0481),
};

static const struct code gracemont[] = {
	EVENT(INTERRUPTS, 0),
};

static const struct code nehalem[] = {
	EVENT(STALLED_FRONTEND, IDLE(0x010e)),
	EVENT(STALLED_BACKEND, IDLE(0x3fb1)),
	EVENT(IC_MISSES, 0x0280),
	CACHE(L1D, LOAD, 0x010b, 0x0151),
	CACHE(L1D, STORE, 0x020b, 0x0251),
	CACHE(L1D, PREFETCH, 0x014e, 0x024e),
	CACHE(L1I, LOAD, 0x0380, 0x0280),
	OFFCORE(LLC, LOAD, 0xf701, 0xf001),
	OFFCORE(LLC, STORE, 0xf70a, 0xf00a),
	OFFCORE(LLC, PREFETCH, 0xf730, 0xf030),
	CACHE(DTLB, LOAD, 0x0f40, 0x0108),
	CACHE(DTLB, STORE, 0x0f41, 0x010c),
	CACHE(ITLB, LOAD, 0x01c0, 0x20c8),
	CACHE(BRANCH, LOAD, 0x00c4, 0x03e8),
	OFFCORE(NODE, LOAD, 0x7001, 0x2001),
	OFFCORE(NODE, STORE, 0x700a, 0x200a),
	OFFCORE(NODE, PREFETCH, 0x7030, 0x2030),
};

static const struct code westmere[] = {
	CACHE(DTLB, LOAD, 0x010b, 0x0108),
	CACHE(DTLB, STORE, 0x020b, 0x010c),
	CACHE(ITLB, LOAD, 0x01c0, 0x0185),
};

static const struct code sandy_bridge[] = {
	EVENT(STALLED_FRONTEND, IDLE(0x010e)),
	EVENT(STALLED_BACKEND, IDLE(0x01b1)),
	EVENT(IC_MISSES, 0x0280),
	CACHE(L1D, LOAD, 0xf1d0, 0x0151),
	CACHE(L1D, STORE, 0xf2d0, 0x0851),
	CACHE(L1D, PREFETCH, 0, 0x024e),
	CACHE(L1I, LOAD, 0, 0x0280),
	OFFCORE(LLC, LOAD, 0x10081, 0x3fffc00081),
	OFFCORE(LLC, STORE, 0x10102, 0x3fffc00102),
	OFFCORE(LLC, PREFETCH, 0x10030, 0x3fffc00030),
	CACHE(DTLB, LOAD, 0x81d0, 0x0108),
	CACHE(DTLB, STORE, 0x82d0, 0x0149),
	CACHE(ITLB, LOAD, 0x1085, 0x0185),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
	OFFCORE(NODE, LOAD, 0x1fffc00081, 0x1fff800081),
	OFFCORE(NODE, STORE, 0x1fffc00102, 0x1fff800102),
	OFFCORE(NODE, PREFETCH, 0x1fffc00030, 0x1fff800030),
};

static const struct code ivy_bridge[] = {
	EVENT(STALLED_BACKEND, 0),
	CACHE(DTLB, LOAD, 0x81d0, 0x8108),
};

static const struct code haswell[] = {
	EVENT(IC_MISSES, 0x0280),
	CACHE(L1D, LOAD, 0x81d0, 0x0151),
	CACHE(L1D, STORE, 0x82d0, 0),
	CACHE(L1I, LOAD, 0, 0x0280),
	OFFCORE(LLC, LOAD, 0x10001, 0x3fb8400001),
	OFFCORE(LLC, STORE, 0x10002, 0x3fb8400002),
	CACHE(DTLB, LOAD, 0x81d0, 0x0108),
	CACHE(DTLB, STORE, 0x82d0, 0x0149),
	CACHE(ITLB, LOAD, 0x6085, 0x0185),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
	OFFCORE(NODE, LOAD, 0x1f80400001, 0x1fb8000001),
	OFFCORE(NODE, STORE, 0x1f80400002, 0x1fb8000002),
};

static const struct code broadwell[] = {
	OFFCORE(LLC, LOAD, 0x10001, 0x3fbc000001),
	OFFCORE(LLC, STORE, 0x10002, 0x3fbc000002),
	OFFCORE(NODE, LOAD, 0x1f84000001, 0x1fb8000001),
	OFFCORE(NODE, STORE, 0x1f84000002, 0x1fb8000002),
};

static const struct code skylake[] = {
	EVENT(INTERRUPTS, 0x01cb),
	{ GENERIC_IC_MISSES, { 0x01c6 }, { 0x12 } },
	CACHE(L1D, LOAD, 0x81d0, 0x0151),
	CACHE(L1D, STORE, 0x82d0, 0),
	CACHE(L1I, LOAD, 0, 0x0283),
	OFFCORE(LLC, LOAD, 0x3fc0010001, 0x3ffc020001),
	OFFCORE(LLC, STORE, 0x3fc0010002, 0x3ffc020002),
	CACHE(DTLB, LOAD, 0x81d0, 0x0e08),
	CACHE(DTLB, STORE, 0x82d0, 0x0e49),
	CACHE(ITLB, LOAD, 0x2085, 0x0e85),
	CACHE(BRANCH, LOAD, 0x00c4, 0x00c5),
	OFFCORE(NODE, LOAD, 0x1fc4000001, 0x1ff8000001),
	OFFCORE(NODE, STORE, 0x1fc4000002, 0x1ff8000002),
};

static const struct code ice_lake[] = {
	CACHE(ITLB, LOAD, 0, 0x0e85),
};

static const struct code golden_cove[] = {
	{ GENERIC_IC_MISSES, { 0x01c6 }, { 0x12 } },
	CACHE(L1D, LOAD, 0x81d0, 0xe124),
	CACHE(L1D, STORE, 0x82d0, 0),
	CACHE(L1I, LOAD, 0, 0xe424),
	OFFCORE(LLC, LOAD, 0x10001, 0x3fbfc00001),
	OFFCORE(LLC, STORE, 0x3f3ffc0002, 0x3f3fc00002),
	CACHE(DTLB, LOAD, 0x81d0, 0x0e12),
	CACHE(DTLB, STORE, 0x82d0, 0x0e13),
	CACHE(ITLB, LOAD, 0, 0x0e11),
	CACHE(BRANCH, LOAD, 0x04c4, 0x04c5),
	OFFCORE(NODE, LOAD, 0x10c000001, 0x3fb3000001),
};

static const struct code k8[] = {
	EVENT(STALLED_FRONTEND, 0x00d0),
	EVENT(STALLED_BACKEND, 0x00d1),
	EVENT(INTERRUPTS, 0x00cf),
	EVENT(IC_MISSES, 0x0081),
	EVENT(DC_MISSES, 0x0041),
	CACHE(L1D, LOAD, 0x0040, 0x0141),
	CACHE(L1D, PREFETCH, 0x0267, 0x0167),
	CACHE(L1I, LOAD, 0x0080, 0x0081),
	CACHE(L1I, PREFETCH, 0x014b, 0),
	CACHE(LLC, LOAD, 0x037d, 0x037e),
	CACHE(LLC, STORE, 0x017f, 0),
	CACHE(DTLB, LOAD, 0x0040, 0x0746),
	CACHE(ITLB, LOAD, 0x0080, 0x0385),
	CACHE(BRANCH, LOAD, 0x00c2, 0x00c3),
	CACHE(NODE, LOAD, 0xb8e9, 0x98e9),
};

static const struct code bulldozer[] = {
	EVENT(DC_MISSES, 0x0141),
};

static const struct code zen1[] = {
	EVENT(STALLED_FRONTEND, 0x0287),
	EVENT(STALLED_BACKEND, 0x0187),
	CACHE(L1D, LOAD, 0x0040, 0xc860),
	CACHE(L1D, PREFETCH, 0xff5a, 0),
	CACHE(L1I, LOAD, 0x0080, 0x0081),
	CACHE(DTLB, LOAD, 0xff45, 0xf045),
	CACHE(ITLB, LOAD, 0x0084, 0xff85),
	CACHE(BRANCH, LOAD, 0x00c2, 0x00c3),
};

static const struct code zen2[] = {
	EVENT(STALLED_FRONTEND, 0x00a9),
	EVENT(STALLED_BACKEND, 0),
	EVENT(INTERRUPTS, 0x002c),
};

/* clang-format on */

/* A design lists only where it differs from its base. */
static const struct {
	const struct code *codes;
	size_t n;
	enum design base;
} designs[DESIGN_COUNT] = {
	[DESIGN_YONAH] = DESIGN(yonah, UNKNOWN),
	[DESIGN_CORE2] = DESIGN(core2, YONAH),
	[DESIGN_BONNELL] = DESIGN(bonnell, UNKNOWN),
	[DESIGN_SILVERMONT] = DESIGN(silvermont, UNKNOWN),
	[DESIGN_KNIGHTS] = DESIGN(knights, SILVERMONT),
	[DESIGN_GOLDMONT] = DESIGN(goldmont, UNKNOWN),
	[DESIGN_GOLDMONT_PLUS] = DESIGN(goldmont_plus, GOLDMONT),
	[DESIGN_TREMONT] = DESIGN(tremont, GOLDMONT_PLUS),
	[DESIGN_GRACEMONT] = DESIGN(gracemont, TREMONT),
	[DESIGN_NEHALEM] = DESIGN(nehalem, UNKNOWN),
	[DESIGN_WESTMERE] = DESIGN(westmere, NEHALEM),
	[DESIGN_SANDY_BRIDGE] = DESIGN(sandy_bridge, UNKNOWN),
	[DESIGN_IVY_BRIDGE] = DESIGN(ivy_bridge, SANDY_BRIDGE),
	[DESIGN_HASWELL] = DESIGN(haswell, UNKNOWN),
	[DESIGN_BROADWELL] = DESIGN(broadwell, HASWELL),
	[DESIGN_SKYLAKE] = DESIGN(skylake, UNKNOWN),
	[DESIGN_ICE_LAKE] = DESIGN(ice_lake, SKYLAKE),
	[DESIGN_GOLDEN_COVE] = DESIGN(golden_cove, UNKNOWN),
	[DESIGN_K8] = DESIGN(k8, UNKNOWN),
	[DESIGN_BULLDOZER] = DESIGN(bulldozer, K8),
	[DESIGN_ZEN1] = DESIGN(zen1, UNKNOWN),
	[DESIGN_ZEN2] = DESIGN(zen2, ZEN1),
	[DESIGN_ZEN4] = { NULL, 0, DESIGN_ZEN2 },
};

static const struct code *find_code(enum design design, enum generic id)
{
	for (; design != DESIGN_UNKNOWN; design = designs[design].base) {
		for (size_t i = 0; i < designs[design].n; i++) {
			if (designs[design].codes[i].id == id)
				return &designs[design].codes[i];
		}
	}
	return NULL;
}

void libpmc_design_code(const struct target *target, enum generic id, struct pmc_config *config)
{
	enum design design = libpmc_model(target)->design;
	int result = id < GENERIC_CACHE ? 0 : (id - GENERIC_CACHE) % 2;
	const struct code *code = find_code(design, id - result);

	if (!code)
		return;
	config->select = code->select[result];
	config->extra = code->extra[result];
	if (design == DESIGN_GOLDEN_COVE && config->select == OFFCORE_CODE)
		config->select = 0x012a;
}
