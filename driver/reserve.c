// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for the fork hook, which can neither sleep nor fail the fork. Under
 * PREEMPT_RT it may not call the allocator at all, and lives on the reserve.
 */
#include "driver.h"

#include <linux/workqueue.h>

#define RESERVE_SIZE (IS_ENABLED(CONFIG_PREEMPT_RT) ? 1024 : 64)

static DEFINE_RAW_SPINLOCK(reserve_lock);
static void *reserve[RESERVE_SIZE];
static unsigned int nreserved;

static int refill(void)
{
	while (READ_ONCE(nreserved) < RESERVE_SIZE) {
		void *object = kzalloc(PMC_RESERVE_OBJECT_SIZE, GFP_KERNEL);

		if (!object)
			return -ENOMEM;
		/* Nobody else adds, so there is still room. */
		raw_spin_lock_irq(&reserve_lock);
		reserve[nreserved++] = object;
		raw_spin_unlock_irq(&reserve_lock);
	}
	return 0;
}

static void run_refill(struct work_struct *work)
{
	refill();
}

static DECLARE_WORK(refill_work, run_refill);

/* Returns zeroed memory for kfree(), or NULL. Not under the scheduler's locks. */
void *pmc_alloc_atomic(size_t size, bool privileged)
{
	unsigned long flags;
	void *object = NULL;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT)) {
		object = kzalloc(size, GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN);
		if (object)
			return object;
	}

	raw_spin_lock_irqsave(&reserve_lock, flags);
	/* So that no ordinary user can spoil a privileged count by forking. */
	if (nreserved > (privileged ? 0 : RESERVE_SIZE / 4))
		object = reserve[--nreserved];
	raw_spin_unlock_irqrestore(&reserve_lock, flags);
	queue_work(system_highpri_wq, &refill_work);
	return object;
}

void pmc_reserve_exit(void)
{
	cancel_work_sync(&refill_work);
	while (nreserved)
		kfree(reserve[--nreserved]);
}

int __init pmc_reserve_init(void)
{
	int err = refill();

	if (err)
		pmc_reserve_exit();
	return err;
}
