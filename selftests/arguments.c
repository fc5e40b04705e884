// SPDX-License-Identifier: GPL-2.0-only
/* What every op has in common: sizes, pointers, ids and reserved fields. */
#include <stddef.h>
#include <sys/ioctl.h>

#include "support/ring.h"
#include "support/test.h"

#define TAIL 64

struct op {
	const char *name;
	enum pmc_ops number;
	uint32_t size;
	size_t id;	 /* the offset of the field, or zero if there is none */
	size_t reserved; /* likewise */
};

#define OP(op, type, ...)                                                   \
	{                                                                   \
#op, PMC_OP_##op, sizeof(struct pmc_op_##type), __VA_ARGS__ \
	}
#define FIELD(type, field) offsetof(struct pmc_op_##type, field)

static const struct op ops[] = {
	OP(CONFIGURELOG, configurelog, 0, FIELD(configurelog, reserved)),
	OP(FLUSHLOG, log, 0, FIELD(log, cookie)),
	OP(GETCPUINFO, getcpuinfo, 0, 0),
	OP(GETDRIVERSTATS, getdriverstats, 0, FIELD(getdriverstats, reserved)),
	OP(GETMODULEVERSION, getmoduleversion, 0, 0),
	OP(GETPMCINFO, getpmcinfo, 0, 0),
	OP(PMCADMIN, pmcadmin, 0, 0),
	OP(PMCALLOCATE, pmcallocate, 0, 0),
	OP(PMCATTACH, pmcattach, FIELD(pmcattach, id), FIELD(pmcattach, reserved)),
	OP(PMCDETACH, pmcattach, FIELD(pmcattach, id), FIELD(pmcattach, reserved)),
	OP(PMCGETMSR, getmsr, FIELD(getmsr, id), 0),
	OP(PMCRELEASE, simple, FIELD(simple, id), 0),
	OP(PMCRW, pmcrw, FIELD(pmcrw, id), FIELD(pmcrw, reserved)),
	OP(PMCSETCOUNT, pmcsetcount, FIELD(pmcsetcount, id), 0),
	OP(PMCSTART, simple, FIELD(simple, id), 0),
	OP(PMCSTOP, simple, FIELD(simple, id), 0),
	OP(WRITELOG, log, 0, 0),
	OP(CLOSELOG, log, 0, FIELD(log, cookie)),
	OP(GETDYNEVENTINFO, getdyneventinfo, 0, 0),
	OP(GETCAPS, caps, FIELD(caps, id), 0),
	OP(READ, read, FIELD(read, id), 0),
	OP(READTASKS, readtasks, FIELD(readtasks, id), 0),
	OP(GETPAGE, getpage, FIELD(getpage, id), 0),
	OP(GETROW, getrow, FIELD(getrow, id), 0),
	OP(RETIRE, simple, FIELD(simple, id), 0),
	OP(BIND, bind, 0, FIELD(bind, reserved)),
	OP(READGROUPS, readgroups, 0, FIELD(readgroups, reserved)),
};

#define for_each_op() for (const struct op *op = ops; op < ops + ARRAY_SIZE(ops); op++)

/* A call that would succeed, on a file of its own, for a test to spoil in one way. */
static struct {
	struct raw_group group;
	union {
		uint32_t size;
		unsigned char bytes[sizeof(struct pmc_op_getcpuinfo) + TAIL];
		struct pmc_op_getpmcinfo rows;
		struct pmc_op_pmcadmin admin;
		struct pmc_op_pmcallocate allocate;
		struct pmc_op_pmcrw rw;
		struct pmc_op_read read;
		struct pmc_op_readgroups groups;
		struct pmc_op_readtasks tasks;
		struct pmc_op_getdyneventinfo list;
	} arg;
	uint64_t reply[1024];
} valid;

static void fill_in_fields(enum pmc_ops op)
{
	switch (op) {
	case PMC_OP_FLUSHLOG:
	case PMC_OP_WRITELOG:
	case PMC_OP_CLOSELOG:
		MUST(try_configure_log(valid.group.fd, getpagesize()));
		break;
	case PMC_OP_GETPMCINFO:
		valid.arg.rows.row_size = sizeof(struct pmc_info);
		valid.arg.rows.nrows = sizeof(valid.reply) / valid.arg.rows.row_size;
		valid.arg.rows.rows = (uintptr_t)valid.reply;
		break;
	case PMC_OP_PMCADMIN:
		valid.arg.admin.state = PMC_STATE_FREE;
		break;
	case PMC_OP_PMCALLOCATE:
		valid.arg.allocate = valid.group.request;
		valid.arg.allocate.events = (uintptr_t)valid.group.events;
		break;
	case PMC_OP_PMCDETACH:
		MUST(try_attach(&valid.group, 0));
		break;
	case PMC_OP_PMCRW:
		valid.arg.rw.flags = PMC_F_OLDVALUE;
		break;
	case PMC_OP_READ:
		valid.arg.read.nvalues = 1;
		valid.arg.read.values = (uintptr_t)valid.reply;
		break;
	case PMC_OP_READGROUPS:
		valid.arg.groups.ngroups = 1;
		valid.arg.groups.count_size = sizeof(struct pmc_group_count);
		valid.arg.groups.ids = (uintptr_t)&valid.group.id;
		valid.arg.groups.counts = (uintptr_t)valid.reply;
		break;
	case PMC_OP_READTASKS:
		valid.arg.tasks.ntasks = 1;
		valid.arg.tasks.task_size = sizeof(struct pmc_task_count);
		valid.arg.tasks.tasks = (uintptr_t)valid.reply;
		break;
	case PMC_OP_GETDYNEVENTINFO:
		valid.arg.list.class_id = PMC_CLASS_SOFT;
		valid.arg.list.event_size = sizeof(struct pmc_dyn_event_descr);
		valid.arg.list.nevents = sizeof(valid.reply) / valid.arg.list.event_size;
		valid.arg.list.events = (uintptr_t)valid.reply;
		break;
	default:
		break;
	}
}

static void set_field(size_t offset, uint32_t value)
{
	memcpy(valid.arg.bytes + offset, &value, sizeof(value));
}

static void prepare(const struct op *op)
{
	uint32_t flags = op->number == PMC_OP_READTASKS ? PMC_F_PER_THREAD : 0;
	int previous = valid.group.fd;

	/* The old file stays open until here, so that the PMU changes hands only once. */
	memset(&valid, 0, sizeof(valid));
	valid.group = ALLOCATE(open_device(), flags, instructions());
	if (previous)
		close(previous);
	fill_in_fields(op->number);
	valid.arg.size = op->size;
	if (op->id)
		set_field(op->id, valid.group.id);
}

static bool gives(int expected, const struct op *op, int fd, void *arg)
{
	int error = call(fd, op->number, arg);

	if (error != expected)
		fprintf(stderr, "# %s gave error %d, not %d\n", op->name, error, expected);
	return error == expected;
}

#define EXPECT_ERROR(error, op, fd, arg) EXPECT_TRUE(gives(error, op, fd, arg))
#define EXPECT_CALL(error, op)		 EXPECT_ERROR(error, op, valid.group.fd, &valid.arg)

TEST(exact_size_writes_nothing_beyond)
{
	unsigned char canary[TAIL];

	NEED_PMU();
	memset(canary, 0xa5, TAIL);
	for_each_op() {
		prepare(op);
		memcpy(valid.arg.bytes + op->size, canary, TAIL);
		EXPECT_CALL(0, op);
		EXPECT_EQ(0, memcmp(valid.arg.bytes + op->size, canary, TAIL));
	}
}

TEST(short_size)
{
	NEED_PMU();
	for_each_op() {
		prepare(op);
		valid.arg.size = op->size - 1;
		EXPECT_CALL(EINVAL, op);
		valid.arg.size = 0;
		EXPECT_CALL(EINVAL, op);
	}
}

TEST(long_size_needs_a_zero_tail)
{
	NEED_PMU();
	for_each_op() {
		prepare(op);
		valid.arg.size += TAIL;
		valid.arg.bytes[op->size + TAIL - 1] = 1;
		EXPECT_CALL(E2BIG, op);
		valid.arg.bytes[op->size + TAIL - 1] = 0;
		EXPECT_CALL(0, op);
	}
}

TEST(bad_pointer)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);

	NEED_PMU();
	ASSERT_EQ(0, mprotect(pages + page, page, PROT_NONE));
	for_each_op() {
		size_t readable = op->size - 4;
		char *cut_off = pages + page - readable;

		prepare(op);
		memcpy(cut_off, &valid.arg, readable);
		EXPECT_ERROR(EFAULT, op, valid.group.fd, NULL);
		EXPECT_ERROR(EFAULT, op, valid.group.fd, cut_off);
	}
}

TEST(reserved_field)
{
	NEED_PMU();
	for_each_op() {
		if (!op->reserved)
			continue;
		prepare(op);
		set_field(op->reserved, 1);
		EXPECT_CALL(EINVAL, op);
	}
}

TEST(unknown_foreign_and_stale_ids)
{
	int other_file = OPEN_PMU();

	for_each_op() {
		if (!op->id)
			continue;
		prepare(op);
		EXPECT_ERROR(ENOENT, op, other_file, &valid.arg);

		set_field(op->id, PMC_ID_INVALID);
		EXPECT_CALL(ENOENT, op);
		set_field(op->id, valid.group.id + 1);
		EXPECT_CALL(ENOENT, op);

		set_field(op->id, valid.group.id);
		group_release(&valid.group);
		EXPECT_CALL(ENOENT, op);
	}
}

TEST(unknown_op)
{
	int fd = open_device();
	struct pmc_op_getmoduleversion arg = { .size = sizeof(arg) };

	EXPECT_EQ(ENOTTY, call(fd, PMC_OP_GETCAPS + 1, &arg));
	EXPECT_EQ(ENOTTY, call(fd, 0xff, &arg));
	EXPECT_EQ(-1, ioctl(fd, _IO(PMC_IOC_MAGIC + 1, PMC_OP_GETMODULEVERSION), &arg));
	EXPECT_EQ(ENOTTY, errno);
}

TEST_HARNESS_MAIN
