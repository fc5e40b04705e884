// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry: reads the input as a file, fed whole, and fed in pieces. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <pmclog.h>

struct outcome {
	size_t samples;
	uint64_t sum;
	enum pmclog_state end;
};

static void add_bytes(struct outcome *outcome, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		outcome->sum = outcome->sum * 31 + ((const unsigned char *)bytes)[i];
}

/* Touches all that the event points to, so that the sanitizers see it. */
static void inspect(struct outcome *outcome, const struct pmclog_ev *ev)
{
	const struct pmclog_ev_callchain *cc = &ev->pl_u.pl_cc;

	add_bytes(outcome, ev->pl_data, ev->pl_len);
	if (ev->pl_type == PMCLOG_TYPE_PMCALLOCATE)
		assert(strlen(ev->pl_u.pl_a.pl_evname) > 0);
	if (ev->pl_type == PMCLOG_TYPE_MAP_IN)
		assert(ev->pl_u.pl_mi.pl_file.pl_build_id_size <= PMCLOG_BUILD_ID_MAX);
	if (ev->pl_type != PMCLOG_TYPE_CALLCHAIN)
		return;
	assert(cc->pl_npc >= 1 && cc->pl_npc <= PMC_CALLCHAIN_DEPTH_MAX);
	assert(cc->pl_nkernel <= cc->pl_npc);
	add_bytes(outcome, cc->pl_pc, cc->pl_npc * sizeof(cc->pl_pc[0]));
	add_bytes(outcome, cc->pl_regs, __builtin_popcountll(cc->pl_regs_mask) * sizeof(uint64_t));
	add_bytes(outcome, cc->pl_stack, cc->pl_stack_size);
	outcome->samples++;
}

static struct outcome read_all(int fd, char *data, size_t size, size_t piece)
{
	void *log = pmclog_open(fd);
	struct outcome outcome = {};
	struct pmclog_ev ev;

	for (size_t fed = 0;;) {
		size_t more = size - fed < piece ? size - fed : piece;

		while (!pmclog_read(log, &ev))
			inspect(&outcome, &ev);
		if (ev.pl_state != PMCLOG_REQUIRE_DATA)
			break;
		if (pmclog_feed(log, more ? data + fed : NULL, more))
			abort();
		fed += more;
	}
	outcome.end = ev.pl_state;
	assert(pmclog_read(log, &ev) == -1 && ev.pl_state == outcome.end);
	pmclog_close(log);
	return outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	const uint64_t pipe_header_size = 16;
	char *data = (char *)input;
	struct outcome file, pieces;
	int fd = memfd_create("log", 0);

	if (pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	file = read_all(fd, NULL, 0, 0);
	close(fd);
	read_all(PMCLOG_FD_NONE, data, size, size);
	pieces = read_all(PMCLOG_FD_NONE, data, size, 1 + size % 61);

	/* In the pipe format nothing is out of a stream's reach. */
	if (size >= 16 && !memcmp(data + 8, &pipe_header_size, 8))
		assert(file.samples == pieces.samples && file.sum == pieces.sum &&
		       file.end == pieces.end);
	return 0;
}
