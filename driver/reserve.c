// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for the hooks, which can neither sleep nor fail. Under PREEMPT_RT they
 * may not call the allocator at all, and live on the reserve. So does a kprobe
 * that is a breakpoint: that counts as an NMI, which may take no lock.
 */
#include "driver.h"

#include <linux/workqueue.h>

/* So that no ordinary user can spoil a privileged count by forking. */
#define PRIVILEGED_SLOTS (PMC_RESERVE_SHARE / 3)

/* Nor another user's: one who has had a whole share leaves another. */
#define RESERVE_SIZE (PRIVILEGED_SLOTS + 2 * PMC_RESERVE_SHARE)

static struct {
	void *object;
	struct pmc_quota *taker; /* charged until the slot is filled again */
} reserve[RESERVE_SIZE];

static int fill(unsigned int slot)
{
	void *object = kzalloc(PMC_RESERVE_OBJECT_SIZE, GFP_KERNEL);

	if (!object)
		return -ENOMEM;
	/* Nobody else fills this slot, and its taker must find the object zeroed. */
	smp_store_release(&reserve[slot].object, object);
	return 0;
}

static void run_refill(struct work_struct *work)
{
	for (unsigned int slot = 0; slot < RESERVE_SIZE; slot++) {
		struct pmc_quota *taker = READ_ONCE(reserve[slot].taker);

		/* Whoever clears the taker fills the slot. */
		if (!taker || cmpxchg(&reserve[slot].taker, taker, NULL) != taker)
			continue;
		if (fill(slot))
			WRITE_ONCE(reserve[slot].taker, taker);
		else
			pmc_quota_uncharge(taker, PMC_RESOURCE_RESERVE, 1);
	}
}

static DECLARE_WORK(refill_here, run_refill);
static DECLARE_WORK(refill_anywhere, run_refill);

/*
 * A worker on the taker's CPU preempts it, so that it cannot outrun the refill.
 * A real-time taker keeps that worker out, and is left to one on another CPU.
 */
static void queue_refill(struct irq_work *work)
{
	queue_work(system_highpri_wq, &refill_here);
	queue_work(pmc_urgent_wq, &refill_anywhere);
}

static struct irq_work refill_request = IRQ_WORK_INIT_HARD(queue_refill);

/* On the account of the user whose task is forking or mapping. */
static void *take(bool privileged)
{
	struct pmc_quota *quota = pmc_quota_of_current();

	if (!pmc_quota_charge(quota, PMC_RESOURCE_RESERVE, 1, privileged))
		return NULL;
	for (unsigned int slot = RESERVE_SIZE; slot-- > (privileged ? 0 : PRIVILEGED_SLOTS);) {
		void *object = READ_ONCE(reserve[slot].object);

		if (object && cmpxchg(&reserve[slot].object, object, NULL) == object) {
			WRITE_ONCE(reserve[slot].taker, quota);
			return object;
		}
	}
	pmc_quota_uncharge(quota, PMC_RESOURCE_RESERVE, 1);
	return NULL;
}

/* Returns zeroed memory for kfree(), or NULL. Not under the scheduler's locks. */
void *pmc_alloc_atomic(size_t size, bool privileged)
{
	void *object;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) && !in_nmi()) {
		object = kzalloc(size, GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN);
		if (object)
			return object;
	}
	object = take(privileged);
	irq_work_queue(&refill_request);
	return object;
}

void pmc_reserve_exit(void)
{
	irq_work_sync(&refill_request);
	cancel_work_sync(&refill_here);
	cancel_work_sync(&refill_anywhere);
	for (unsigned int slot = 0; slot < RESERVE_SIZE; slot++)
		kfree(reserve[slot].object);
}

int __init pmc_reserve_init(void)
{
	int err = 0;

	for (unsigned int slot = 0; slot < RESERVE_SIZE && !err; slot++)
		err = fill(slot);
	if (err)
		pmc_reserve_exit();
	return err;
}
