// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for the hooks, which can neither sleep nor fail. Under PREEMPT_RT they
 * may not call the allocator at all, and live on the reserve. So does a kprobe
 * that is a breakpoint: that counts as an NMI, which may take no lock.
 */
#include "driver.h"

#include <linux/workqueue.h>

#define RESERVE_SIZE (IS_ENABLED(CONFIG_PREEMPT_RT) ? 1024 : 64)

/* So that no ordinary user can spoil a privileged count by forking. */
#define PRIVILEGED_SLOTS (RESERVE_SIZE / 4)

static void *reserve[RESERVE_SIZE];

static int refill(void)
{
	for (unsigned int slot = 0; slot < RESERVE_SIZE; slot++) {
		void *object;

		if (READ_ONCE(reserve[slot]))
			continue;
		object = kzalloc(PMC_RESERVE_OBJECT_SIZE, GFP_KERNEL);
		if (!object)
			return -ENOMEM;
		/* Nobody else fills a slot, and its taker must find the object zeroed. */
		smp_store_release(&reserve[slot], object);
	}
	return 0;
}

static void run_refill(struct work_struct *work)
{
	refill();
}

static DECLARE_WORK(refill_work, run_refill);

static void queue_refill(struct irq_work *work)
{
	queue_work(system_highpri_wq, &refill_work);
}

static struct irq_work refill_request = IRQ_WORK_INIT_HARD(queue_refill);

/* Returns zeroed memory for kfree(), or NULL. Not under the scheduler's locks. */
void *pmc_alloc_atomic(size_t size, bool privileged)
{
	unsigned int slot = RESERVE_SIZE;
	void *object = NULL;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) && !in_nmi()) {
		object = kzalloc(size, GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN);
		if (object)
			return object;
	}

	while (!object && slot-- > (privileged ? 0 : PRIVILEGED_SLOTS))
		if (READ_ONCE(reserve[slot]))
			object = xchg(&reserve[slot], NULL);
	irq_work_queue(&refill_request);
	return object;
}

void pmc_reserve_exit(void)
{
	irq_work_sync(&refill_request);
	cancel_work_sync(&refill_work);
	for (unsigned int slot = 0; slot < RESERVE_SIZE; slot++)
		kfree(reserve[slot]);
}

int __init pmc_reserve_init(void)
{
	int err = refill();

	if (err)
		pmc_reserve_exit();
	return err;
}
