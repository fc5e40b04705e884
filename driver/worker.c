// SPDX-License-Identifier: GPL-2.0-only
/* Having kernel threads do what the caller's context cannot. */
#include "driver.h"

#include <linux/completion.h>
#include <linux/cpu.h>
#include <linux/workqueue.h>

struct call {
	struct work_struct work;
	int (*func)(void *arg);
	void *arg;
	int ret;
};

/* One call at a time, under pmc_mutex. Its completion costs less than flushing each work. */
static struct work_struct __percpu *cpu_works __ro_after_init;
static void (*cpu_func)(void);
static DECLARE_COMPLETION(cpu_done);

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
	queue_work(system_highpri_wq, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
	return call.ret;
}

static void run_on_cpu(struct work_struct *work)
{
	cpu_func();
	complete(&cpu_done);
}

/* Runs @func in a kernel thread on each online CPU of @cpus. Needs cpus_read_lock(). */
void pmc_on_cpus(const struct cpumask *cpus, void (*func)(void))
{
	unsigned int cpu, queued = 0;

	lockdep_assert_held(&pmc_mutex);
	cpu_func = func;
	for_each_cpu_and(cpu, cpus, cpu_online_mask)
		queued += queue_work_on(cpu, system_highpri_wq, per_cpu_ptr(cpu_works, cpu));
	while (queued--)
		wait_for_completion(&cpu_done);
}

int __init pmc_worker_init(void)
{
	unsigned int cpu;

	cpu_works = alloc_percpu(struct work_struct);
	if (!cpu_works)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		INIT_WORK(per_cpu_ptr(cpu_works, cpu), run_on_cpu);
	return 0;
}

void pmc_worker_exit(void)
{
	unsigned int cpu;

	/* A worker may still be on its way out of our code. */
	for_each_possible_cpu(cpu)
		flush_work(per_cpu_ptr(cpu_works, cpu));
	free_percpu(cpu_works);
}
