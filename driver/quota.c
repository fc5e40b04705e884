// SPDX-License-Identifier: GPL-2.0-only
/*
 * Limits for each user, on memory that no cgroup is sure to bound: the hooks fall
 * back on a reserve, rings are locked, and every system-wide PMC copies the plans.
 */
#include "driver.h"

#include <linux/cred.h>
#include <linux/sizes.h>
#include <linux/xarray.h>

#define RING_BYTES_PER_CPU SZ_1M
#define PLAN_BYTES	   SZ_16M

struct pmc_quota {
	atomic64_t used[PMC_NR_RESOURCES];
};

/* By user id. An entry stays until the module goes, so it needs no references. */
static DEFINE_XARRAY(quotas);

/* NULL if there is no memory. */
struct pmc_quota *pmc_quota_of(kuid_t uid)
{
	struct pmc_quota *quota = xa_load(&quotas, __kuid_val(uid));

	if (quota)
		return quota;
	quota = kzalloc(sizeof(*quota), GFP_KERNEL);
	if (quota && xa_insert(&quotas, __kuid_val(uid), quota, GFP_KERNEL))
		kfree(quota);
	return xa_load(&quotas, __kuid_val(uid));
}

/* In any context. The users who have never opened the device share one. */
struct pmc_quota *pmc_quota_of_current(void)
{
	static struct pmc_quota others;

	return xa_load(&quotas, __kuid_val(current_euid())) ?: &others;
}

static bool is_allowed(enum pmc_resource resource, u64 used)
{
	u64 free_rings = (u64)RING_BYTES_PER_CPU * num_present_cpus();

	switch (resource) {
	case PMC_RESOURCE_RINGS:
		return used <= free_rings || used - free_rings <= rlimit(RLIMIT_MEMLOCK);
	case PMC_RESOURCE_PLANS:
		return used <= PLAN_BYTES;
	case PMC_RESOURCE_RESERVE:
		return used <= PMC_RESERVE_SHARE;
	default:
		return used <= 2 * PMC_TASK_COUNTS_MAX;
	}
}

/* In any context. Returns false, and charges nothing, past the limit. */
bool pmc_quota_charge(struct pmc_quota *quota, enum pmc_resource resource, u64 amount,
		      bool privileged)
{
	if (is_allowed(resource, atomic64_add_return(amount, &quota->used[resource])) || privileged)
		return true;
	pmc_quota_uncharge(quota, resource, amount);
	return false;
}

void pmc_quota_uncharge(struct pmc_quota *quota, enum pmc_resource resource, u64 amount)
{
	atomic64_sub(amount, &quota->used[resource]);
}

void pmc_quota_exit(void)
{
	struct pmc_quota *quota;
	unsigned long uid;

	xa_for_each(&quotas, uid, quota)
		kfree(quota);
	xa_destroy(&quotas);
}
