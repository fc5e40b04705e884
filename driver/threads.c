// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel thread on each CPU, for what an IPI cannot do: change address space.
 * It stands in for one, so it has to get past any task, and takes microseconds.
 */
#include "driver.h"

#include <linux/completion.h>
#include <linux/cpu.h>
#include <linux/smpboot.h>
#include <uapi/linux/sched/types.h>

/* A thread that takes longer is behind a task of its own priority, or throttled with it. */
#define PATIENCE msecs_to_jiffies(10)

static const struct sched_attr top_priority = {
	.size = sizeof(struct sched_attr),
	.sched_policy = SCHED_FIFO,
	.sched_priority = MAX_RT_PRIO - 1,
};

/* Nothing else preempts the top priority. It reserves its share, so no thread keeps it. */
static const struct sched_attr deadline = {
	.size = sizeof(struct sched_attr),
	.sched_policy = SCHED_DEADLINE,
	.sched_runtime = NSEC_PER_MSEC,
	.sched_deadline = 4 * NSEC_PER_MSEC,
};

static DEFINE_PER_CPU(struct task_struct *, thread);

/* One call at a time, under pmc_mutex. */
static DEFINE_PER_CPU(pmc_cpu_func_t, pending);
static DECLARE_COMPLETION(done);
static struct cpumask boosted;

static void set_top_priority(unsigned int cpu)
{
	sched_setattr_nocheck(per_cpu(thread, cpu), &top_priority);
}

static int is_pending(unsigned int cpu)
{
	/* Pairs with start(). */
	return !!smp_load_acquire(per_cpu_ptr(&pending, cpu));
}

static void run_pending(unsigned int cpu)
{
	per_cpu(pending, cpu)();
	WRITE_ONCE(per_cpu(pending, cpu), NULL);
	complete(&done);
}

static struct smp_hotplug_thread threads = {
	.store = &thread,
	.thread_should_run = is_pending,
	.thread_fn = run_pending,
	.create = set_top_priority,
	.thread_comm = "pmc/%u",
};

static void start(unsigned int cpu, pmc_cpu_func_t func)
{
	/* The thread may be awake already, and @func must find what the caller has done. */
	smp_store_release(per_cpu_ptr(&pending, cpu), func);
	wake_up_process(per_cpu(thread, cpu));
}

static void boost_stragglers(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (!is_pending(cpu))
			continue;
		__cpumask_set_cpu(cpu, &boosted);
		/* Only a limit on real-time tasks refuses it, and ordinary ones get the rest. */
		if (sched_setattr_nocheck(per_cpu(thread, cpu), &deadline))
			sched_set_normal(per_cpu(thread, cpu), MIN_NICE);
	}
}

/* The scheduler gives a deadline task's share back only if it leaves the class while running. */
static void step_down(void)
{
	set_top_priority(smp_processor_id());
}

static void end_boosts(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &boosted) {
		__cpumask_clear_cpu(cpu, &boosted);
		if (per_cpu(thread, cpu)->policy == SCHED_DEADLINE) {
			start(cpu, step_down);
			wait_for_completion(&done);
		} else {
			set_top_priority(cpu);
		}
	}
}

/* Runs @func in the thread of each online CPU of @cpus, and waits. Needs cpus_read_lock(). */
void pmc_on_cpus(const struct cpumask *cpus, pmc_cpu_func_t func)
{
	unsigned int cpu, running = 0;

	lockdep_assert_held(&pmc_mutex);
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		start(cpu, func);
		running++;
	}
	while (running--)
		while (!wait_for_completion_timeout(&done, PATIENCE))
			boost_stragglers();
	end_boosts();
}

int __init pmc_threads_init(void)
{
	return smpboot_register_percpu_thread(&threads);
}

void pmc_threads_exit(void)
{
	unsigned int cpu;

	/* Each must run once more. Behind the top priority, only ordinary threads get a share. */
	for_each_possible_cpu(cpu)
		if (per_cpu(thread, cpu))
			sched_set_normal(per_cpu(thread, cpu), 0);
	smpboot_unregister_percpu_thread(&threads);
}
