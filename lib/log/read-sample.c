// SPDX-License-Identifier: MIT
/* The fields that an attr's sample_type selects: a sample, and the end of any other record. */
#include "read.h"

/* The one-word fields, in a sample's order and in a trailer's. */
#define SAMPLE_BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define SAMPLE_BEFORE_ID   (SAMPLE_BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define TRAILER_FROM_ID \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define TRAILER_FROM_TIME (PERF_SAMPLE_TIME | TRAILER_FROM_ID)
#define TRAILER		  (PERF_SAMPLE_TID | TRAILER_FROM_TIME)

/* Newer than some <linux/perf_event.h> that we build with. */
#define FORMAT_LOST	(1 << 4)
#define BRANCH_HW_INDEX (1 << 17)
#define BRANCH_COUNTERS (1 << 19)

static size_t words(uint64_t present, uint64_t fields)
{
	return __builtin_popcountll(present & fields);
}

size_t libpmc_record_trailer_size(const struct log_attr *a)
{
	return a->attr.sample_id_all ? words(a->attr.sample_type, TRAILER) * sizeof(uint64_t) : 0;
}

/*
 * A sample's word after the fields @before, or another record's that starts the trailing
 * fields @from. Zero if the record is too short, which decoding it will find.
 */
static uint64_t word_of(const struct perf_event_header *header, const struct perf_event_attr *attr,
			uint64_t before, uint64_t from)
{
	size_t count = header->size / sizeof(uint64_t), index;

	if (header->type == PERF_RECORD_SAMPLE)
		index = 1 + words(attr->sample_type, before);
	else if (attr->sample_id_all)
		index = count - words(attr->sample_type, from);
	else
		return 0;
	return index > 0 && index < count ? ((const uint64_t *)header)[index] : 0;
}

/* All of a log's attrs keep the id in the same place, so the first one tells where. */
static const struct log_attr *attr_of(const struct log_catalog *catalog,
				      const struct perf_event_header *header)
{
	const struct log_attr *first = catalog->attrs[0], *found;
	uint64_t id;

	if (first->attr.sample_type & PERF_SAMPLE_IDENTIFIER)
		id = word_of(header, &first->attr, 0, PERF_SAMPLE_IDENTIFIER);
	else if (first->attr.sample_type & PERF_SAMPLE_ID)
		id = word_of(header, &first->attr, SAMPLE_BEFORE_ID, TRAILER_FROM_ID);
	else
		return first;
	found = libpmc_catalog_attr(catalog, id);
	/* The records that a writer makes up for what was there before it have no real id. */
	if (!found && (header->type != PERF_RECORD_SAMPLE || !catalog->ids))
		return first;
	return found;
}

/* Finds the record's attr and time. */
enum pmclog_state libpmc_record_identify(struct log_reader *r, struct log_record *record)
{
	if (!r->catalog.nattrs && !r->is_pipe && r->input.base < 0)
		return libpmc_log_fail(r, ESPIPE,
				       "this log describes its events last, so read it as a file");
	if (!r->catalog.nattrs)
		return libpmc_log_damaged(r, record->offset, "no event has been described");
	record->attr = attr_of(&r->catalog, record->header);
	if (!record->attr)
		return libpmc_log_damaged(r, record->offset, "a sample has an unknown event id");
	if (record->attr->attr.sample_type & PERF_SAMPLE_TIME)
		record->time = word_of(record->header, &record->attr->attr, SAMPLE_BEFORE_TIME,
				       TRAILER_FROM_TIME);
	return PMCLOG_OK;
}

static void skip_counts(struct cursor *c, uint64_t format)
{
	uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(c) : 1;

	cursor_take(c,
		    words(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING),
		    sizeof(uint64_t));
	cursor_take(c, count, (1 + words(format, PERF_FORMAT_ID | FORMAT_LOST)) * sizeof(uint64_t));
}

static void skip_raw(struct cursor *c)
{
	cursor_take(c, cursor_u32(c), 1);
	c->overrun |= c->left % sizeof(uint64_t) != 0;
}

static void skip_branches(struct cursor *c, uint64_t type)
{
	uint64_t count = cursor_u64(c);

	cursor_take(c, words(type, BRANCH_HW_INDEX), sizeof(uint64_t));
	cursor_take(c, count, (3 + words(type, BRANCH_COUNTERS)) * sizeof(uint64_t));
}

/* Appends the addresses up to the next context marker, as far as they fit. Returns its place. */
static const uint64_t *append_chain(struct pmclog_ev_callchain *cc, const uint64_t *at,
				    const uint64_t *end)
{
	uint32_t npc = cc->pl_npc;

	for (; at < end && *at < PERF_CONTEXT_MAX; at++)
		if (npc < ARRAY_SIZE(cc->pl_pc))
			cc->pl_pc[npc++] = *at;
	cc->pl_npc = npc;
	return at;
}

/* Appends to the sampled address, which a chain repeats if it starts in the same mode. */
static void read_chain(struct cursor *c, struct pmclog_ev_callchain *cc)
{
	uint64_t count = cursor_u64(c);
	const uint64_t *at = cursor_take(c, count, sizeof(*at)), *end = at ? at + count : NULL;
	const uint64_t own = cc->pl_nkernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	bool repeats = !(cc->pl_cpuflags & PMC_CC_F_GUEST);
	uint64_t context = own;

	cc->pl_cpuflags |= PMC_CC_F_CHAIN;
	while (at != end) {
		if (*at >= PERF_CONTEXT_MAX) {
			context = *at++;
		} else if (repeats && context == own) {
			repeats = false;
			at++;
		} else if (context == PERF_CONTEXT_USER) {
			at = append_chain(cc, at, end);
		} else if (context == PERF_CONTEXT_KERNEL && cc->pl_npc == cc->pl_nkernel) {
			at = append_chain(cc, at, end);
			cc->pl_nkernel = cc->pl_npc;
		} else {
			at++;
		}
	}
}

static void read_registers(struct cursor *c, uint64_t mask, struct pmclog_ev_callchain *cc)
{
	uint64_t abi = cursor_u64(c);

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	if (abi == PERF_SAMPLE_REGS_ABI_32)
		cc->pl_cpuflags |= PMC_CC_F_REGS_32;
	cc->pl_regs_mask = mask;
	cc->pl_regs = cursor_take(c, __builtin_popcountll(mask), sizeof(uint64_t));
}

static void read_stack(struct cursor *c, struct pmclog_ev_callchain *cc)
{
	uint64_t room = cursor_u64(c), used;

	cc->pl_cpuflags |= PMC_CC_F_CHAIN;
	if (!room)
		return;
	cc->pl_stack = cursor_take(c, room, 1);
	used = cursor_u64(c);
	c->overrun |= used > room;
	cc->pl_stack_size = used;
}

static uint32_t flags_of_mode(uint16_t misc)
{
	switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_USER:
		return PMC_CC_F_USERSPACE;
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return PMC_CC_F_GUEST;
	default:
		return 0;
	}
}

static void read_words(struct cursor *c, const struct perf_event_attr *attr,
		       struct pmclog_ev_callchain *cc)
{
	const uint64_t type = attr->sample_type;
	const uint64_t unused = PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				PERF_SAMPLE_STREAM_ID;

	cursor_take(c, words(type, PERF_SAMPLE_IDENTIFIER), sizeof(uint64_t));
	cc->pl_pc[0] = type & PERF_SAMPLE_IP ? cursor_u64(c) : 0;
	cc->pl_pid = type & PERF_SAMPLE_TID ? cursor_u32(c) : UINT32_MAX;
	cc->pl_tid = type & PERF_SAMPLE_TID ? cursor_u32(c) : UINT32_MAX;
	cursor_take(c, words(type, unused), sizeof(uint64_t));
	if (type & PERF_SAMPLE_CPU)
		cc->pl_cpuflags |= PMC_CALLCHAIN_TO_CPUFLAGS((uint32_t)cursor_u64(c), PMC_CC_F_CPU);
	if (type & PERF_SAMPLE_PERIOD)
		cc->pl_period = cursor_u64(c);
	else
		cc->pl_period = attr->freq || !attr->sample_period ? 1 : attr->sample_period;
}

void libpmc_sample_decode(const struct log_record *record, struct cursor *c, struct pmclog_ev *ev)
{
	const struct perf_event_attr *attr = &record->attr->attr;
	struct pmclog_ev_callchain *cc = &ev->pl_u.pl_cc;

	ev->pl_type = PMCLOG_TYPE_CALLCHAIN;
	cc->pl_pmcid = record->attr->pmcid;
	cc->pl_cpuflags = flags_of_mode(record->header->misc);
	cc->pl_cpuflags2 = 0;
	cc->pl_npc = 1;
	cc->pl_nkernel = !PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(cc->pl_cpuflags);
	cc->pl_regs_mask = 0;
	cc->pl_regs = NULL;
	cc->pl_stack = NULL;
	cc->pl_stack_size = 0;

	cursor_take(c, 1, sizeof(*record->header));
	read_words(c, attr, cc);
	if (attr->sample_type & PERF_SAMPLE_READ)
		skip_counts(c, attr->read_format);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		read_chain(c, cc);
	if (attr->sample_type & PERF_SAMPLE_RAW)
		skip_raw(c);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(c, attr->branch_sample_type);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		read_registers(c, attr->sample_regs_user, cc);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		read_stack(c, cc);

	if (log_attr_is_dummy(record->attr)) {
		ev->pl_type = PMCLOG_TYPE_USERDATA;
		ev->pl_u.pl_u = (struct pmclog_ev_userdata){ cc->pl_pc[0] };
	}
}
