// SPDX-License-Identifier: GPL-2.0-only
/* Having kernel threads do what the caller's context cannot. */
#include "driver.h"

#include <linux/cpu.h>
#include <linux/workqueue.h>

struct call {
	struct work_struct work;
	int (*func)(void *arg);
	void *arg;
	int ret;
};

struct cpu_call {
	struct work_struct work;
	void (*func)(void);
	bool queued;
};

/* Under pmc_mutex. */
static struct cpu_call __percpu *cpu_calls __ro_after_init;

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

static void run_cpu_call(struct work_struct *work)
{
	container_of(work, struct cpu_call, work)->func();
}

/* Runs @func in a kernel thread on each online CPU of @cpus. Needs cpus_read_lock(). */
void pmc_on_cpus(const struct cpumask *cpus, void (*func)(void))
{
	unsigned int cpu;

	lockdep_assert_held(&pmc_mutex);

	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct cpu_call *call = per_cpu_ptr(cpu_calls, cpu);

		call->func = func;
		call->queued = queue_work_on(cpu, system_highpri_wq, &call->work);
	}
	for_each_online_cpu(cpu) {
		struct cpu_call *call = per_cpu_ptr(cpu_calls, cpu);

		if (call->queued)
			flush_work(&call->work);
		call->queued = false;
	}
}

int __init pmc_worker_init(void)
{
	unsigned int cpu;

	cpu_calls = alloc_percpu(struct cpu_call);
	if (!cpu_calls)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		INIT_WORK(&per_cpu_ptr(cpu_calls, cpu)->work, run_cpu_call);
	return 0;
}

void pmc_worker_exit(void)
{
	free_percpu(cpu_calls);
}
