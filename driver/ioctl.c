// SPDX-License-Identifier: GPL-2.0-only
/* One table of ops, and the copying of their arguments. */
#include "owner.h"

#include <linux/uaccess.h>

enum {
	REPLIES = BIT(0),	/* the argument is copied back, also on failure */
	SLOW = BIT(1),		/* runs under owner->lock */
};

struct op {
	pmc_handler_t *handler;
	u16 size;
	u16 min_size;
	u16 flags;
};

/* @last is the last field of the argument as it was first published. */
#define OP(op, name, last, op_flags)						\
	[PMC_OP_##op] = {							\
		.handler = pmc_op_##name,					\
		.size = sizeof_field(union pmc_args, name),			\
		.min_size = offsetofend(union pmc_args, name.last),		\
		.flags = op_flags,						\
	}
#define SHARED_OP(op, name, args, op_flags)					\
	[PMC_OP_##op] = {							\
		.handler = pmc_op_##name,					\
		.size = sizeof_field(union pmc_args, args),			\
		.min_size = sizeof_field(union pmc_args, args),			\
		.flags = op_flags,						\
	}

static const struct op ops[] = {
	OP(GETCPUINFO, cpuinfo, out_core_types, REPLIES),
	OP(GETDRIVERSTATS, stats, out_hooks, REPLIES),
	OP(GETMODULEVERSION, version, out_version, REPLIES),
	OP(GETPMCINFO, pmcinfo, rows, REPLIES),
	OP(PMCADMIN, admin, row, 0),
	OP(PMCALLOCATE, allocate, out_culprits, REPLIES | SLOW),
	OP(PMCATTACH, attach, reserved, REPLIES | SLOW),
	SHARED_OP(PMCDETACH, detach, attach, REPLIES | SLOW),
	OP(PMCGETMSR, getmsr, out_width, REPLIES | SLOW),
	SHARED_OP(PMCRELEASE, release, simple, SLOW),
	OP(PMCRW, rw, value, REPLIES),
	OP(PMCSETCOUNT, setcount, count, SLOW),
	SHARED_OP(PMCSTART, start, simple, 0),
	SHARED_OP(PMCSTOP, stop, simple, 0),
	OP(GETDYNEVENTINFO, dynevents, events, REPLIES),
	OP(GETCAPS, caps, out_width, REPLIES | SLOW),
	OP(READ, read, out_state, REPLIES),
	OP(READTASKS, readtasks, out_status, REPLIES | SLOW),
	OP(GETPAGE, getpage, out_offset, REPLIES | SLOW),
	OP(GETROW, getrow, out_name, REPLIES | SLOW),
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

static noinline int copy_in_resized(const struct op *op, union pmc_args *args,
				    const void __user *from, u32 size)
{
	return pmc_check_element_size(size, op->min_size) ?:
		       copy_struct_from_user(args, op->size, from, size);
}

static noinline int call_slow(const struct op *op, struct pmc_owner *owner, union pmc_args *args)
{
	int ret = mutex_lock_killable(&owner->lock);

	if (ret)
		return ret;
	ret = op->handler(owner, args);
	mutex_unlock(&owner->lock);
	return ret;
}

static __always_inline int dispatch(const struct op *op, struct pmc_owner *owner, void __user *arg)
{
	union pmc_args args;
	u32 size;
	int ret;

	if (get_user(size, (u32 __user *)arg))
		return -EFAULT;
	/* The table vouches for the size, so the usercopy checks would only cost time. */
	if (likely(size == op->size)) {
		if (_copy_from_user(&args, arg, op->size))
			return -EFAULT;
	} else {
		ret = copy_in_resized(op, &args, arg, size);
		if (ret)
			return ret;
	}

	ret = op->flags & SLOW ? call_slow(op, owner, &args) : op->handler(owner, &args);
	if (op->flags & REPLIES && _copy_to_user(arg, &args, min_t(u32, size, op->size)))
		return -EFAULT;
	return ret;
}

long pmc_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	unsigned int nr = request - PMC_IOC(0);
	int ret = -ENOTTY;

	if (nr < ARRAY_SIZE(ops)) {
		const struct op *op = &ops[array_index_nospec(nr, ARRAY_SIZE(ops))];

		if (op->handler)
			ret = dispatch(op, file->private_data, (void __user *)arg);
	}
	pmc_count_stat(ioctls);
	if (unlikely(ret))
		pmc_count_stat(ioctl_errors);
	return ret;
}
