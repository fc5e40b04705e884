// SPDX-License-Identifier: MIT
/* Attaching, starting, stopping and writing. */
#include <unistd.h>

#include "device.h"

static bool per_thread(const struct libpmc_slot *leader)
{
	return libpmc_detail(leader)->flags & PMC_F_THREAD;
}

static int attach_failed(int error, const struct pmc_op_pmcattach *op, struct libpmc_slot *leader)
{
	const char *names[PMC_GROUP_MAX];
	int n = 0;

	libpmc_for_each_member(slot, leader)
		names[n++] = libpmc_name(slot);
	libpmc_refused(error, op->out_reason, op->out_culprits, names);
	if (op->pid)
		libpmc_fail(-error, "%s %d: %s", per_thread(leader) ? "thread" : "process", op->pid,
			    pmc_error());
	return -1;
}

/* No sample may reach the log before the records that describe its task. */
static int attach_and_describe(struct libpmc_slot *leader, struct pmc_op_pmcattach *op)
{
	int err;

	libpmc_log_lock();
	err = libpmc_ioctl(PMC_OP_PMCATTACH, op);
	if (!err)
		libpmc_log_add_target(leader->id, op->pid ?: gettid(),
				      libpmc_detail(leader)->flags);
	libpmc_log_unlock();
	return err;
}

static int attach(struct libpmc_slot *leader, pid_t pid, bool implied)
{
	struct pmc_op_pmcattach op = { .size = sizeof(op), .id = leader->kernel_id, .pid = pid };
	int err = libpmc_detail(leader)->log_id ? attach_and_describe(leader, &op) :
						  libpmc_ioctl(PMC_OP_PMCATTACH, &op);

	/* Two threads may start a new group at once. */
	if (err && !(implied && err == -EEXIST))
		return attach_failed(err, &op, leader);
	leader->may_rdpmc &= leader->needs_target && (!pid || pid == gettid());
	leader->candidate = leader->may_rdpmc ? pmc_thread_pointer_() : NULL;
	leader->needs_target = false;
	return 0;
}

int pmc_attach(pmc_id_t id, pid_t pid)
{
	struct libpmc_slot *leader = libpmc_leader(id);

	return leader ? attach(leader, pid, false) : -1;
}

int pmc_detach(pmc_id_t id, pid_t pid)
{
	struct libpmc_slot *leader = libpmc_leader(id);
	struct pmc_op_pmcattach op = { .size = sizeof(op), .pid = pid };
	int err;

	if (!leader)
		return -1;
	op.id = leader->kernel_id;
	err = libpmc_ioctl(PMC_OP_PMCDETACH, &op);
	if (err == -EINVAL)
		return libpmc_fail(EINVAL, "'%s' is not attached to task %d", libpmc_name(leader),
				   pid);
	return err ? libpmc_op_failed(err, "detach", leader) : 0;
}

static inline int simple_op(enum pmc_ops op, const struct libpmc_slot *leader, const char *action)
{
	struct pmc_op_simple arg = { .size = sizeof(arg), .id = leader->kernel_id };
	int err = libpmc_ioctl(op, &arg);

	return err ? libpmc_op_failed(err, action, leader) : 0;
}

int pmc_start(pmc_id_t id)
{
	struct libpmc_slot *leader = libpmc_leader(id);

	if (!leader || (leader->needs_target && attach(leader, 0, true)))
		return -1;
	__atomic_store_n(&leader->started, true, __ATOMIC_RELAXED);
	return simple_op(PMC_OP_PMCSTART, leader, "start");
}

int pmc_stop(pmc_id_t id)
{
	struct libpmc_slot *leader = libpmc_leader(id);

	if (!leader)
		return -1;
	__atomic_store_n(&leader->started, false, __ATOMIC_RELAXED);
	return simple_op(PMC_OP_PMCSTOP, leader, "stop");
}

static int write_failed(int error, const struct libpmc_slot *slot)
{
	if (error == -EBUSY)
		return libpmc_fail(EBUSY, "cannot write '%s' while it runs; stop it",
				   libpmc_name(slot));
	if (error == -EOPNOTSUPP)
		return libpmc_fail(EOPNOTSUPP, "'%s' is read-only", libpmc_name(slot));
	return libpmc_op_failed(error, "write", slot);
}

int pmc_rw(pmc_id_t id, pmc_value_t new_value, pmc_value_t *old_value)
{
	const struct libpmc_slot *slot = libpmc_slot(id);
	struct pmc_op_pmcrw op = {
		.size = sizeof(op),
		.flags = PMC_F_NEWVALUE | (old_value ? PMC_F_OLDVALUE : 0),
		.value = new_value,
	};
	int err;

	if (!slot)
		return -1;
	op.id = slot->kernel_id;
	err = libpmc_ioctl(PMC_OP_PMCRW, &op);
	if (err)
		return write_failed(err, slot);
	if (old_value)
		*old_value = op.value;
	return 0;
}

int pmc_write(pmc_id_t id, pmc_value_t value)
{
	return pmc_rw(id, value, NULL);
}

int pmc_set(pmc_id_t id, pmc_value_t value)
{
	const struct libpmc_slot *slot = libpmc_slot(id);
	struct pmc_op_pmcsetcount op = { .size = sizeof(op), .count = value };
	int err;

	if (!slot)
		return -1;
	op.id = slot->kernel_id;
	err = libpmc_ioctl(PMC_OP_PMCSETCOUNT, &op);
	if (err)
		return write_failed(err, slot);
	if (libpmc_detail(slot)->period)
		libpmc_detail(slot)->period = op.count;
	return 0;
}
