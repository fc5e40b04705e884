// SPDX-License-Identifier: GPL-2.0-only
/* CPUs as they come and go: take-over, hotplug and suspend. */
#include "regs.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

struct pmc_cpu __percpu *pmc_cpus __ro_after_init;

/* The rows that firmware had on any CPU at the last take-over. Plans avoid them on all. */
u32 pmc_firmware_rows;

static atomic_t firmware_rows_found;
static enum cpuhp_state hotplug_state __ro_after_init;

/* Written under cpus_read_lock(), so it holds still for the hotplug callbacks. */
static bool taken;

/* A CPU that is like none we know stays untouched, and spoils what is counted there. */
static u32 take_registers(struct pmc_cpu *cpu)
{
	return taken && cpu->type >= 0 ? pmc_regs_take(cpu) : 0;
}

static void take_this_cpu(void)
{
	pmc_rdpmc_flush_perf();
	local_irq_disable();
	atomic_or(take_registers(this_cpu_ptr(pmc_cpus)), &firmware_rows_found);
	local_irq_enable();
}

void pmc_cpu_take_all(void)
{
	cpus_read_lock();
	taken = true;
	atomic_set(&firmware_rows_found, 0);
	pmc_rdpmc_forget_setting();
	pmc_on_cpus(cpu_online_mask, take_this_cpu);
	pmc_firmware_rows = atomic_read(&firmware_rows_found);
	cpus_read_unlock();
}

static void give_registers(struct pmc_cpu *cpu)
{
	hrtimer_try_to_cancel(&cpu->timer);
	cpu->period = PMC_NO_PERIOD;
	pmc_regs_give(cpu);
}

static void give_this_cpu(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);

	give_registers(cpu);
	pmc_regs_restore_extras(cpu);
}

/* No CPU has a plan with rows any more. */
void pmc_cpu_give_all(void)
{
	cpus_read_lock();
	taken = false;
	on_each_cpu(give_this_cpu, NULL, true);
	cpus_read_unlock();
}

/* The registers may have been through a reset. Interrupts are off. */
static void enter_service(void)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);

	cpu->extras_written = 0;
	take_registers(cpu);
	WRITE_ONCE(cpu->online, true);
	pmc_switch_reload(NULL);
	pmc_box_cpu_up();
}

static void leave_service(void)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);

	pmc_box_cpu_down();
	WRITE_ONCE(cpu->online, false);
	pmc_switch_audit(NULL);
	give_registers(cpu);
}

/* User tasks run on a CPU only after this, and have left it before its counterpart. */
static int cpu_online_callback(unsigned int nr)
{
	WRITE_ONCE(this_cpu_ptr(pmc_cpus)->type, pmc_pmu_core_type());
	if (taken)
		pmc_rdpmc_flush_perf();
	local_irq_disable();
	enter_service();
	local_irq_enable();
	return 0;
}

static int cpu_offline_callback(unsigned int nr)
{
	local_irq_disable();
	leave_service();
	local_irq_enable();
	return 0;
}

/* Hotplug has dealt with every CPU but this one. */
static int suspend(PMC_SYSCORE_PARAMS)
{
	leave_service();
	return 0;
}

static void resume(PMC_SYSCORE_PARAMS)
{
	enter_service();
}

PMC_DEFINE_SYSCORE(syscore, suspend, resume);

int __init pmc_cpu_init(void)
{
	unsigned int nr;
	int ret;

	pmc_cpus = alloc_percpu(struct pmc_cpu);
	if (!pmc_cpus)
		return -ENOMEM;
	for_each_possible_cpu(nr) {
		struct pmc_cpu *cpu = per_cpu_ptr(pmc_cpus, nr);

		cpu->nr = nr;
		cpu->type = -ENODEV;
		INIT_LIST_HEAD(&cpu->groups);
		pmc_switch_init(cpu);
		pmc_sample_init(cpu);
	}

	ret = pmc_set_init();
	if (ret)
		goto out_cpus;
	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "x86/pmc:online", cpu_online_callback,
				cpu_offline_callback);
	if (ret < 0)
		goto out_sets;
	hotplug_state = ret;
	register_syscore(&syscore);
	return 0;

out_sets:
	pmc_set_exit();
out_cpus:
	free_percpu(pmc_cpus);
	return ret;
}

void pmc_cpu_exit(void)
{
	unregister_syscore(&syscore);
	cpuhp_remove_state(hotplug_state);
	pmc_set_exit();
	free_percpu(pmc_cpus);
}
