// SPDX-License-Identifier: GPL-2.0-only
/* Random ioctls: a plausible argument, damaged now and then, and a check of the answer. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "parts.h"

#define PAGE	    ((size_t)4096)
#define ARRAY_BYTES (8 * PAGE)

union argument {
	uint32_t words[PAGE / sizeof(uint32_t)];
	struct pmc_op_simple simple;
	struct pmc_op_pmcallocate allocate;
	struct pmc_op_pmcattach attach;
	struct pmc_op_pmcrw rw;
	struct pmc_op_pmcsetcount setcount;
	struct pmc_op_read read;
	struct pmc_op_readgroups readgroups;
	struct pmc_op_readtasks readtasks;
	struct pmc_op_getrow getrow;
	struct pmc_op_getpmcinfo pmcinfo;
	struct pmc_op_pmcadmin admin;
	struct pmc_op_getdyneventinfo dynevents;
	struct pmc_op_configurelog configurelog;
	struct pmc_op_log log;
};

struct op {
	enum pmc_ops nr;
	uint32_t size;
	uint32_t weight;
	bool takes_id;
	size_t pointer; /* the offset of its pointer, or zero */
};

#define OP(name, type, weight, takes_id)                                         \
	{                                                                        \
		PMC_OP_##name, sizeof(struct pmc_op_##type), weight, takes_id, 0 \
	}
#define ARRAY_OP(name, type, weight, takes_id, field)                          \
	{                                                                      \
		PMC_OP_##name, sizeof(struct pmc_op_##type), weight, takes_id, \
			offsetof(struct pmc_op_##type, field)                  \
	}

#define MAX_WEIGHT 16

static const struct op ops[] = {
	OP(CONFIGURELOG, configurelog, 6, false),
	OP(FLUSHLOG, log, 4, false),
	OP(WRITELOG, log, 4, false),
	OP(CLOSELOG, log, 1, false),
	OP(GETCPUINFO, getcpuinfo, 1, false),
	OP(GETDRIVERSTATS, getdriverstats, 1, false),
	OP(GETMODULEVERSION, getmoduleversion, 1, false),
	OP(PMCADMIN, pmcadmin, 2, false),
	OP(BIND, bind, 1, false),
	OP(PMCATTACH, pmcattach, 16, true),
	OP(PMCDETACH, pmcattach, 8, true),
	OP(PMCSTART, simple, 16, true),
	OP(PMCSTOP, simple, 6, true),
	OP(PMCRELEASE, simple, 3, true),
	OP(RETIRE, simple, 1, true),
	OP(PMCRW, pmcrw, 8, true),
	OP(PMCSETCOUNT, pmcsetcount, 3, true),
	OP(PMCGETMSR, getmsr, 4, true),
	OP(GETPAGE, getpage, 4, true),
	OP(GETCAPS, caps, 1, true),
	OP(GETROW, getrow, 2, true),
	ARRAY_OP(PMCALLOCATE, pmcallocate, 16, false, events),
	ARRAY_OP(READ, read, 12, true, values),
	ARRAY_OP(READGROUPS, readgroups, 6, false, counts),
	ARRAY_OP(READTASKS, readtasks, 6, true, tasks),
	ARRAY_OP(GETPMCINFO, getpmcinfo, 2, false, rows),
	ARRAY_OP(GETDYNEVENTINFO, getdyneventinfo, 1, false, events),
};

/* All that <linux/pmc.h> names. */
static const int known_errors[] = { EFAULT, EINVAL,   EOPNOTSUPP, ENOENT,    ENOMEM,  EDQUOT,
				    E2BIG,  ENODEV,   ENXIO,	  EPERM,     EBUSY,   ENOSPC,
				    EMFILE, ESRCH,    EEXIST,	  ECANCELED, ENODATA, EIO,
				    EDOM,   EMSGSIZE, EACCES,	  EAGAIN };

/* This thread's memory for arrays. A damaged length runs into the guard behind it. */
static char *array_memory(void)
{
	static _Thread_local char *memory;

	if (!memory) {
		memory = mmap(NULL, ARRAY_BYTES + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			      -1, 0);
		CHECK(memory != MAP_FAILED &&
		      !mprotect(memory, ARRAY_BYTES, PROT_READ | PROT_WRITE));
	}
	return memory;
}

/* Null, the guard, too close to the guard, or the kernel's. */
static uintptr_t bad_pointer(void)
{
	uintptr_t guard = (uintptr_t)array_memory() + ARRAY_BYTES;

	return PICK(0, guard, guard - 3, UINTPTR_MAX - PAGE, UINTPTR_MAX - 3);
}

static const struct op *random_op(void)
{
	const struct op *op;

	do
		op = &ANY_OF(ops);
	while (below(MAX_WEIGHT) >= op->weight);
	return op;
}

static void fill_admin(struct pmc_op_pmcadmin *admin)
{
	admin->state = one_in(8) ? PMC_STATE_DISABLED : PMC_STATE_FREE;
	admin->cpu = (int)below(board->ncpus + 1) - 1;
	admin->row = below(board->nrows);
	if (one_in(8))
		*admin = (struct pmc_op_pmcadmin){ admin->size, PMC_STATE_DELETED, PMC_CPU_ANY, 0 };
}

static void fill_readgroups(struct file *file, struct pmc_op_readgroups *op)
{
	static _Thread_local uint32_t ids[3];

	for (size_t i = 0; i < LENGTH(ids); i++)
		ids[i] = ANY_OF(file->ids);
	op->ids = one_in(32) ? bad_pointer() : (uintptr_t)ids;
	op->ngroups = 1 + below(LENGTH(ids));
	op->count_size = sizeof(struct pmc_group_count);
}

static void fill(struct file *file, enum pmc_ops nr, union argument *arg)
{
	switch (nr) {
	case PMC_OP_PMCALLOCATE:
		random_group(&arg->allocate, (struct pmc_event_config *)array_memory());
		break;
	case PMC_OP_PMCATTACH:
	case PMC_OP_PMCDETACH:
		arg->attach.pid = one_in(3) ? 0 : ANY_OF(board->tasks);
		break;
	case PMC_OP_PMCRW:
		arg->rw.flags = some_of(PMC_F_OLDVALUE, 1) | some_of(PMC_F_NEWVALUE, 4);
		arg->rw.value = roll() >> below(64);
		break;
	case PMC_OP_PMCSETCOUNT:
		arg->setcount.count = roll() >> below(48);
		break;
	case PMC_OP_READ:
		arg->read.flags = some_of(PMC_READ_PLAIN, 2);
		arg->read.nvalues = PICK(1, 1, 2);
		break;
	case PMC_OP_READGROUPS:
		fill_readgroups(file, &arg->readgroups);
		break;
	case PMC_OP_READTASKS:
		arg->readtasks.flags = some_of(PMC_READTASKS_REAP, 2);
		arg->readtasks.ntasks = PICK(1, 64, 64);
		arg->readtasks.task_size = sizeof(struct pmc_task_count);
		break;
	case PMC_OP_GETROW:
		arg->getrow.cpu = (int)below(board->ncpus);
		break;
	case PMC_OP_GETPMCINFO:
		arg->pmcinfo.cpu = (int)below(board->ncpus);
		arg->pmcinfo.nrows = board->nrows;
		arg->pmcinfo.row_size = sizeof(struct pmc_info);
		break;
	case PMC_OP_GETDYNEVENTINFO:
		arg->dynevents.class_id = PMC_CLASS_SOFT;
		arg->dynevents.nevents = PICK(1, 16);
		arg->dynevents.event_size = sizeof(struct pmc_dyn_event_descr);
		break;
	case PMC_OP_PMCADMIN:
		fill_admin(&arg->admin);
		break;
	case PMC_OP_CONFIGURELOG:
		arg->configurelog.flags = some_of(PMC_LOG_EXEMPT_CALLER, 4);
		arg->configurelog.ring_size = PAGE << below(6);
		break;
	case PMC_OP_WRITELOG:
		arg->log.cookie = roll();
		break;
	default:
		break;
	}
}

static void damage(uint32_t *words, size_t bytes)
{
	uint32_t *word = &words[below(bytes / sizeof(*words))];
	uint32_t bit = 1U << below(32);

	*word = PICK(0, UINT32_MAX, INT32_MAX, *word + 1, *word - 1, *word + 8, *word ^ bit, bit,
		     below(PAGE), roll());
}

/* After any damage, so that the driver never writes to memory that is in use. */
static void set_pointer(const struct op *op, union argument *arg)
{
	uint64_t pointer = one_in(32) ? bad_pointer() : (uintptr_t)array_memory();

	if (op->pointer)
		memcpy((char *)arg + op->pointer, &pointer, sizeof(pointer));
}

/* The negative error that the argument's size calls for, or zero. */
static int size_error(const struct op *op, const union argument *arg)
{
	if (arg->simple.size > PAGE)
		return -E2BIG;
	return arg->simple.size < op->size ? -EINVAL : 0;
}

static void check_answer(const struct op *op, int expected, int error)
{
	bool known = !error;

	for (size_t i = 0; i < LENGTH(known_errors); i++)
		known |= error == known_errors[i];
	if (error == ENOMEM)
		known = board->storm.scarcity;
	if (!known || (expected && error != expected))
		fail("op %d gave error %d (%s)", op->nr, error, strerror(error));
	board->ops++;
	board->successes[op->nr] += !error;
}

/* A file keeps few groups, so that the PMU is not always full. */
static void remember_group(struct file *file, uint32_t id)
{
	struct pmc_op_simple oldest = { sizeof(oldest), atomic_exchange(&ANY_OF(file->ids), id) };

	call(file->fd, PMC_OP_PMCRELEASE, &oldest);
}

static void remember(struct file *file, enum pmc_ops nr, const union argument *arg)
{
	if (nr == PMC_OP_PMCALLOCATE)
		remember_group(file, ((struct pmc_event_config *)array_memory())->out_id);
	if (nr == PMC_OP_CONFIGURELOG) {
		file->ring_size = arg->configurelog.ring_size;
		file->ring_offset = arg->configurelog.out_offset;
	}
}

void random_request(struct file *file)
{
	const struct op *op = random_op();
	union argument arg = { .simple.size = op->size };
	int expected, error;

	if (one_in(64))
		return check_answer(op, EFAULT, call(file->fd, op->nr, (void *)bad_pointer()));

	if (op->takes_id)
		arg.simple.id = ANY_OF(file->ids) + one_in(16);
	fill(file, op->nr, &arg);
	if (one_in(8))
		damage(arg.words, op->size);
	if (op->nr == PMC_OP_PMCALLOCATE && one_in(8))
		damage((uint32_t *)array_memory(), sizeof(struct pmc_event_config));
	set_pointer(op, &arg);
	if (op->nr == PMC_OP_PMCADMIN && arg.admin.state == PMC_STATE_DELETED &&
	    !board->storm.evictions)
		return;

	expected = -size_error(op, &arg);
	error = call(file->fd, op->nr, &arg);
	check_answer(op, expected, error);
	if (!error)
		remember(file, op->nr, &arg);
}

bool every_op_succeeded(void)
{
	for (size_t i = 0; i < LENGTH(ops); i++)
		if (!board->successes[ops[i].nr])
			return false;
	return true;
}
