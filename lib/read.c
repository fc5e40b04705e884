// SPDX-License-Identifier: MIT
/* Reading counts: from the page where that is possible, else from the driver. */
#include <stddef.h>
#include <stdlib.h>

#include "device.h"

/* Groups in one READGROUPS, whose ids are on the stack. */
#define BATCH_MAX 1024

static inline bool is_reader(const struct libpmc_slot *slot, pmc_id_t id)
{
	return slot->id == id && slot->reader.thread == pmc_thread_pointer_();
}

static inline void offer_page(const struct libpmc_slot *slot)
{
	struct libpmc_slot *leader = &libpmc.slots[slot->leader];

	if (leader->candidate == pmc_thread_pointer_())
		libpmc_try_page(leader);
}

static __attribute__((noinline)) int ask_for_one(pmc_id_t id, pmc_value_t *value)
{
	const struct libpmc_slot *slot = libpmc_slot(id);
	struct pmc_op_pmcrw op;
	int err;

	if (!slot)
		return -1;
	offer_page(slot);
	op = (struct pmc_op_pmcrw){
		.size = sizeof(op),
		.id = slot->kernel_id,
		.flags = PMC_F_OLDVALUE,
	};
	err = libpmc_ioctl(PMC_OP_PMCRW, &op);
	if (err)
		return libpmc_op_failed(err, "read", slot);
	*value = op.value;
	return 0;
}

int pmc_read(pmc_id_t id, pmc_value_t *value)
{
	const struct libpmc_slot *slot = libpmc_slot_at(id);

	if (is_reader(slot, id) && !pmc_page_read_(slot->reader.page, slot->counter, value, 1))
		return 0;
	return ask_for_one(id, value);
}

static inline int ask(const struct libpmc_slot *leader, struct pmc_op_read *op, uint32_t flags,
		      pmc_value_t *values, int n)
{
	int err;

	*op = (struct pmc_op_read){
		.size = sizeof(*op),
		.id = leader->kernel_id,
		.flags = flags,
		.nvalues = n,
		.values = (uintptr_t)values,
	};
	err = libpmc_ioctl(PMC_OP_READ, op);
	return err ? libpmc_op_failed(err, "read", leader) : 0;
}

static inline int ask_plainly(const struct libpmc_slot *leader, pmc_value_t *values, int n)
{
	struct pmc_op_read op;

	return ask(leader, &op, PMC_READ_PLAIN, values, n);
}

static __attribute__((noinline, cold)) int check_and_ask(int n, pmc_value_t *values, pmc_id_t id)
{
	const struct libpmc_slot *leader = libpmc_leader(id);

	if (!leader)
		return -1;
	if (n < 1 || n > leader->npmcs)
		return libpmc_fail(EINVAL, "cannot read %d values: the group of '%s' has %d", n,
				   libpmc_name(leader), leader->npmcs);
	offer_page(leader);
	return ask_plainly(leader, values, n);
}

/* The usual case calls no function, and so saves no register. */
static __attribute__((noinline)) int ask_for_many(int n, pmc_value_t *values, pmc_id_t id)
{
	const struct libpmc_slot *leader = libpmc_slot_at(id);

	if (leader->id != id || !id || (unsigned int)n - 1 >= leader->npmcs ||
	    leader->candidate == pmc_thread_pointer_())
		return check_and_ask(n, values, id);
	return ask_plainly(leader, values, n);
}

int pmc_read_many(pmc_id_t id, pmc_value_t *values, int n)
{
	const struct libpmc_slot *slot = libpmc_slot_at(id);

	if (is_reader(slot, id) && (unsigned int)n - 1 < (unsigned int)slot->reader.n &&
	    !pmc_page_read_(slot->reader.page, slot->reader.page->counters, values, n))
		return 0;
	return ask_for_many(n, values, id);
}

int pmc_read_full(pmc_id_t id, struct pmc_reading *reading)
{
	const struct libpmc_slot *leader = libpmc_leader(id);
	struct pmc_op_read op;

	if (!leader || ask(leader, &op, 0, reading->values, leader->npmcs))
		return -1;
	reading->enabled = op.out_enabled;
	reading->running = op.out_running;
	reading->status = op.out_status;
	reading->state = op.out_state;
	return 0;
}

#define SAME_FIELD(field) \
	(offsetof(struct pmc_reading, field) == offsetof(struct pmc_group_count, field))

_Static_assert(sizeof(struct pmc_reading) == sizeof(struct pmc_group_count) &&
		       SAME_FIELD(running) && SAME_FIELD(status) && SAME_FIELD(state) &&
		       SAME_FIELD(values),
	       "the driver fills the caller's readings");

static int read_batch(const pmc_id_t *leaders, int n, struct pmc_reading *readings)
{
	uint32_t ids[BATCH_MAX];
	struct pmc_op_readgroups op = {
		.size = sizeof(op),
		.ids = (uintptr_t)ids,
		.counts = (uintptr_t)readings,
		.ngroups = n,
		.count_size = sizeof(*readings),
	};
	int err;

	for (int i = 0; i < n; i++) {
		const struct libpmc_slot *leader = libpmc_leader(leaders[i]);

		if (!leader)
			return -1;
		ids[i] = leader->kernel_id;
	}
	err = libpmc_ioctl(PMC_OP_READGROUPS, &op);
	/* A failure leaves the index at the group to blame, or at zero if there is none. */
	return err ? libpmc_op_failed(err, "read", libpmc_slot_at(leaders[op.out_index])) : 0;
}

int pmc_read_groups(const pmc_id_t *leaders, int n, struct pmc_reading *readings)
{
	if (n < 0)
		return libpmc_fail(EINVAL, "cannot read %d groups", n);
	for (; n > BATCH_MAX; n -= BATCH_MAX, leaders += BATCH_MAX, readings += BATCH_MAX)
		if (read_batch(leaders, BATCH_MAX, readings))
			return -1;
	return n ? read_batch(leaders, n, readings) : 0;
}

int pmc_read_tasks(pmc_id_t id, uint32_t flags, struct pmc_task_count **tasks, int *n)
{
	const struct libpmc_slot *leader = libpmc_leader(id);
	struct pmc_op_readtasks op = { .size = sizeof(op), .task_size = sizeof(**tasks) };
	struct pmc_task_count *buffer = NULL;
	int err;

	if (!leader)
		return -1;
	op.id = leader->kernel_id;
	op.flags = flags;
	do {
		/* With room to spare, as tasks keep coming. */
		op.ntasks += op.ntasks / 4 + 16;
		free(buffer);
		buffer = reallocarray(NULL, op.ntasks, sizeof(*buffer));
		op.tasks = (uintptr_t)buffer;
		err = buffer ? libpmc_ioctl(PMC_OP_READTASKS, &op) : -ENOMEM;
	} while (err == -EMSGSIZE);

	if (!err && op.out_status & PMC_STATUS_SPOILED)
		err = -EIO;
	if (err) {
		free(buffer);
		if (err == -EINVAL)
			return libpmc_fail(
				EINVAL,
				"'%s' keeps no count per task; allocate it with PMC_F_PER_THREAD or PMC_F_PER_PROCESS",
				libpmc_name(leader));
		return libpmc_op_failed(err, "read", leader);
	}
	*tasks = buffer;
	*n = (int)op.ntasks;
	return 0;
}
