// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work that any CPU may do. The queues are unbound, because a real-time task can
 * keep the workers of its own CPU waiting for ever.
 */
#include "driver.h"

#include <linux/workqueue.h>

struct workqueue_struct *pmc_locking_wq __ro_after_init;
struct workqueue_struct *pmc_urgent_wq __ro_after_init;

struct call {
	struct work_struct work;
	int (*func)(void *arg);
	void *arg;
	int ret;
};

static void run_call(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);

	call->ret = call->func(call->arg);
}

/* Runs @func as root in the initial namespaces, even for a caller that is being killed. */
int pmc_in_worker(int (*func)(void *arg), void *arg)
{
	struct call call = { .func = func, .arg = arg };

	INIT_WORK_ONSTACK(&call.work, run_call);
	queue_work(pmc_urgent_wq, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
	return call.ret;
}

int __init pmc_worker_init(void)
{
	pmc_locking_wq = alloc_workqueue("pmc", WQ_UNBOUND, 0);
	if (!pmc_locking_wq)
		return -ENOMEM;
	pmc_urgent_wq = alloc_workqueue("pmc_urgent", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (pmc_urgent_wq)
		return 0;
	destroy_workqueue(pmc_locking_wq);
	return -ENOMEM;
}

void pmc_worker_exit(void)
{
	destroy_workqueue(pmc_urgent_wq);
	destroy_workqueue(pmc_locking_wq);
}
