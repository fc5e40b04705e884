// SPDX-License-Identifier: MIT
/* Putting the driver's refusals into words. */
#include <stdio.h>
#include <string.h>

#include "device.h"

int libpmc_bad_id(pmc_id_t id)
{
	if (id && libpmc_slot_at(id)->id == id)
		return libpmc_fail(EINVAL, "'%s' does not lead its group; use the group's first id",
				   libpmc_name(libpmc_slot_at(id)));
	return libpmc_fail(
		EINVAL,
		"%#x is not a PMC of this process; it was never allocated, has been released, or is the parent's",
		id);
}

static const char *cause(int error)
{
	switch (error) {
	case EIO:
		return "the count is spoiled: it was evicted, another program wrote the registers, "
		       "or a task could not be followed; measure again";
	case EDOM:
		return "it took turns with other events, so it is an estimate; use pmc_read_full()";
	case ECANCELED:
		return "the administrator has evicted it; release it and allocate anew";
	case ENXIO:
		return "that CPU is offline";
	case ESRCH:
		return "there is no such task, or it is exiting";
	case EEXIST:
		return "it is attached to that task already";
	case EMFILE:
		return "too many groups on this process, thread or CPU; release some";
	case ENODATA:
		return "it samples or logs, so call pmc_configure_logfile() first";
	case EDQUOT:
		return "that takes more kernel memory than a user may have; "
		       "use fewer PMCs or smaller rings, or raise `ulimit -l`";
	case EACCES:
		return "RDPMC is turned off; write 1 to /sys/bus/event_source/devices/cpu/rdpmc";
	case ENOTTY:
		return "the loaded module is older than libpmc; run `rmmod pmc; modprobe pmc`";
	default:
		return strerror(error);
	}
}

int libpmc_op_failed(int error, const char *action, const struct libpmc_slot *slot)
{
	if (slot)
		return libpmc_fail(-error, "cannot %s '%s': %s", action, libpmc_name(slot),
				   cause(-error));
	return libpmc_fail(-error, "cannot %s: %s", action, cause(-error));
}

/* @names has an entry for each bit of @culprits. */
int libpmc_refused(int error, uint32_t reason, uint32_t culprits, const char *const *names)
{
	const char *why = reason ? pmc_explain(reason) : cause(-error);
	char list[1024] = "";
	size_t length = 0;

	for (uint32_t left = culprits; left && length < sizeof(list); left &= left - 1)
		length += snprintf(list + length, sizeof(list) - length, "%s'%s'",
				   length ? ", " : "", names[__builtin_ctz(left)]);

	if (error == -ENOSPC && !reason)
		why = "too few of this CPU's usable counters can count them; "
		      "count fewer at once, or let them take turns";
	else if (error == -EOPNOTSUPP && culprits)
		why = "that mode or flag does not suit it; only the cores' own counters can sample";
	else if (error == -ENODEV && !reason)
		why = "this CPU has no counters of that class";
	if (!length)
		return libpmc_fail(-error, "cannot count: %s", why);
	return libpmc_fail(-error, "cannot count %s: %s", list, why);
}
