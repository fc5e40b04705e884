// SPDX-License-Identifier: GPL-2.0-only
/* One table of ops, and the copying of their arguments. */
#include "owner.h"

enum {
	REPLIES = BIT(0), /* the argument is copied back, also on failure */
	SLOW = BIT(1),	  /* runs under owner->lock */
};

struct op {
	pmc_handler_t *handler;
	u16 size;
	u16 min_size;
	u16 flags;
};

/* @last is the last field of the argument as it was first published. */
#define OP(op, name, last, op_flags)                                \
	[PMC_OP_##op] = {                                           \
		.handler = pmc_op_##name,                           \
		.size = sizeof_field(union pmc_args, name),         \
		.min_size = offsetofend(union pmc_args, name.last), \
		.flags = op_flags,                                  \
	}
#define SHARED_OP(op, name, args, op_flags)                     \
	[PMC_OP_##op] = {                                       \
		.handler = pmc_op_##name,                       \
		.size = sizeof_field(union pmc_args, args),     \
		.min_size = sizeof_field(union pmc_args, args), \
		.flags = op_flags,                              \
	}

static const struct op ops[] = {
	OP(CONFIGURELOG, configurelog, out_regs, REPLIES | SLOW),
	SHARED_OP(FLUSHLOG, flushlog, log, 0),
	OP(GETCPUINFO, cpuinfo, out_core_types, REPLIES),
	OP(GETDRIVERSTATS, stats, out_flushes, REPLIES),
	OP(GETMODULEVERSION, version, out_version, REPLIES),
	OP(GETPMCINFO, pmcinfo, rows, REPLIES),
	OP(PMCADMIN, admin, row, 0),
	OP(PMCALLOCATE, allocate, out_culprits, REPLIES | SLOW),
	OP(PMCATTACH, attach, reserved, REPLIES | SLOW),
	SHARED_OP(PMCDETACH, detach, attach, REPLIES | SLOW),
	OP(PMCGETMSR, getmsr, out_width, REPLIES | SLOW),
	SHARED_OP(PMCRELEASE, release, simple, SLOW),
	OP(PMCRW, rw, value, REPLIES),
	OP(PMCSETCOUNT, setcount, count, REPLIES | SLOW),
	SHARED_OP(PMCSTART, start, simple, 0),
	SHARED_OP(PMCSTOP, stop, simple, 0),
	SHARED_OP(WRITELOG, writelog, log, 0),
	SHARED_OP(CLOSELOG, closelog, log, SLOW),
	OP(GETDYNEVENTINFO, dynevents, events, REPLIES),
	OP(GETCAPS, caps, out_width, REPLIES | SLOW),
	OP(READ, read, out_state, REPLIES),
	OP(READTASKS, readtasks, out_status, REPLIES | SLOW),
	OP(GETPAGE, getpage, out_offset, REPLIES | SLOW),
	OP(GETROW, getrow, out_name, REPLIES | SLOW),
	SHARED_OP(RETIRE, retire, simple, SLOW),
	OP(BIND, bind, reserved, SLOW),
	OP(READGROUPS, readgroups, reserved, REPLIES),
};

int pmc_check_element_size(u32 user_size, size_t min_size)
{
	if (user_size < min_size)
		return -EINVAL;
	return user_size > PAGE_SIZE ? -E2BIG : 0;
}

/* Writes element @index of a user's array, whose elements may differ in size from ours. */
int pmc_put_element(u64 array, u32 index, u32 user_size, const void *element, size_t size)
{
	void __user *to = u64_to_user_ptr(array) + (size_t)index * user_size;

	if (copy_to_user(to, element, min_t(size_t, size, user_size)))
		return -EFAULT;
	return user_size > size && clear_user(to + size, user_size - size) ? -EFAULT : 0;
}

static int call(const struct op *op, struct pmc_owner *owner, union pmc_args *args)
{
	int ret;

	if (!(op->flags & SLOW))
		return op->handler(owner, args);
	ret = mutex_lock_killable(&owner->lock);
	if (ret)
		return ret;
	ret = op->handler(owner, args);
	mutex_unlock(&owner->lock);
	return ret;
}

static noinline int dispatch(unsigned int request, struct pmc_owner *owner, void __user *arg)
{
	unsigned int nr = request - PMC_IOC(0);
	const struct op *op;
	union pmc_args args;
	u32 size;
	int ret;

	if (nr >= ARRAY_SIZE(ops))
		return -ENOTTY;
	op = &ops[array_index_nospec(nr, ARRAY_SIZE(ops))];
	if (!op->handler)
		return -ENOTTY;
	if (get_user(size, (u32 __user *)arg))
		return -EFAULT;
	ret = pmc_check_element_size(size, op->min_size);
	if (!ret)
		ret = copy_struct_from_user(&args, op->size, arg, size);
	if (ret)
		return ret;

	ret = call(op, owner, &args);
	if (op->flags & REPLIES && copy_to_user(arg, &args, min_t(u32, size, op->size)))
		return -EFAULT;
	return ret;
}

static __always_inline bool words_from_user(void *to, const unsigned long __user *from, size_t size)
{
	unsigned long *word = to;

	if (!user_read_access_begin(from, size))
		return false;
#pragma GCC unroll 16
	for (size_t i = 0; i < size / sizeof(long); i++)
		unsafe_get_user(word[i], from + i, fault);
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	return false;
}

/* With a constant @nr the copies unroll, and the call is direct. */
static __always_inline int dispatch_fast(enum pmc_ops nr, struct pmc_owner *owner, void __user *arg)
{
	/* READ's inputs all come before its outputs, so each word is copied only one way. */
	size_t outputs = nr == PMC_OP_READ ? offsetof(struct pmc_op_read, out_enabled) : 0;
	const struct op *op = &ops[nr];
	size_t inputs = outputs ?: op->size;
	union pmc_args args __uninitialized;
	int ret;

	if (unlikely(!words_from_user(&args, arg, inputs) || args.simple.size != op->size))
		return dispatch(PMC_IOC(nr), owner, arg);
	/* A handler that fails may leave outputs unset. */
	memset((void *)&args + inputs, 0, op->size - inputs);
	ret = op->handler(owner, &args);
	if (op->flags & REPLIES &&
	    pmc_words_to_user(arg + outputs, (void *)&args + outputs, op->size - outputs))
		return -EFAULT;
	return ret;
}

long pmc_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	struct pmc_owner *owner = file->private_data;
	void __user *user = (void __user *)arg;
	int ret;

	switch (request) {
	case PMC_IOC(PMC_OP_PMCRW):
		ret = dispatch_fast(PMC_OP_PMCRW, owner, user);
		break;
	case PMC_IOC(PMC_OP_READ):
		ret = dispatch_fast(PMC_OP_READ, owner, user);
		break;
	case PMC_IOC(PMC_OP_PMCSTART):
		ret = dispatch_fast(PMC_OP_PMCSTART, owner, user);
		break;
	case PMC_IOC(PMC_OP_PMCSTOP):
		ret = dispatch_fast(PMC_OP_PMCSTOP, owner, user);
		break;
	default:
		ret = dispatch(request, owner, user);
	}
	pmc_count_stat(ioctls);
	if (unlikely(ret))
		pmc_count_stat(ioctl_errors);
	return ret;
}
