// SPDX-License-Identifier: GPL-2.0-only
/* The module's life. */
#include "log.h"

#include <linux/miscdevice.h>
#include <linux/module.h>

struct pmc_stats __percpu *pmc_stats __ro_after_init;

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmc",
	.fops = &pmc_fops,
	.mode = 0660,
};

static int __init pmc_init(void)
{
	int err;

	pmc_pmu_probe();
	err = pmc_hooks_init();
	if (err)
		return err;

	pmc_stats = alloc_percpu(struct pmc_stats);
	if (!pmc_stats)
		return -ENOMEM;
	err = pmc_worker_init();
	if (err)
		goto out_stats;
	err = pmc_threads_init();
	if (err)
		goto out_worker;
	err = pmc_procfs_init();
	if (err)
		goto out_threads;
	err = pmc_claim_init();
	if (err)
		goto out_procfs;
	err = pmc_reserve_init();
	if (err)
		goto out_claim;
	pmc_rdpmc_init();
	err = pmc_cpu_init();
	if (err)
		goto out_rdpmc;
	pmc_mappings_init();
	err = misc_register(&device);
	if (err)
		goto out_cpu;
	return 0;

out_cpu:
	pmc_mappings_exit();
	pmc_cpu_exit();
out_rdpmc:
	pmc_rdpmc_exit();
	pmc_reserve_exit();
out_claim:
	pmc_claim_exit();
out_procfs:
	pmc_procfs_exit();
out_threads:
	pmc_threads_exit();
out_worker:
	pmc_worker_exit();
out_stats:
	free_percpu(pmc_stats);
	rcu_barrier();
	return err;
}
module_init(pmc_init);

static void __exit pmc_exit(void)
{
	misc_deregister(&device);
	pmc_box_exit();
	pmc_idle_exit();
	pmc_mappings_exit();
	pmc_cpu_exit();
	pmc_rdpmc_exit();
	pmc_reserve_exit();
	pmc_claim_exit();
	pmc_procfs_exit();
	pmc_threads_exit();
	pmc_worker_exit();
	free_percpu(pmc_stats);
	rcu_barrier();
	pmc_quota_exit();
}
module_exit(pmc_exit);

MODULE_DESCRIPTION("Exact x86 performance counters through /dev/pmc");
MODULE_VERSION(PMC_VERSION);
MODULE_LICENSE("GPL");
