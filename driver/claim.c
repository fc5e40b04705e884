// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking the PMU from perf_event and giving it back. perf reserves all event
 * select registers while it has any hardware event, so holding one locks it
 * out. All of this runs under pmc_mutex.
 */
#include "driver.h"

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/perf_event.h>
#include <asm/nmi.h>

static unsigned int users;
static bool held;

/* Our own, as the caller's /sys may be anything. Only where KVM can mediate. */
static struct vfsmount *sysfs __ro_after_init;

int __init pmc_claim_init(void)
{
	struct file_system_type *type = PMC_KVM_CAN_MEDIATE ? get_fs_type("sysfs") : NULL;

	if (type)
		sysfs = kern_mount(type);
	return PTR_ERR_OR_ZERO(sysfs);
}

void pmc_claim_exit(void)
{
	kern_unmount(sysfs);
}

static bool reserve(void)
{
	return reserve_evntsel_nmi(pmc_pmu.rows[0].select_msr);
}

static void unreserve(void)
{
	release_evntsel_nmi(pmc_pmu.rows[0].select_msr);
}

/* From perfmon v6 on, perf uses aliases of the registers that reservations do not cover. */
static int try_perf(void *unused)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	if (!IS_ERR(event)) {
		perf_event_release_kernel(event);
		return -EBUSY;
	}
	switch (PTR_ERR(event)) {
	case -EBUSY:
	case -ENOENT: /* perf has no driver for this PMU */
		return 0;
	case -ENOMEM:
		return -ENOMEM;
	default:
		return -EBUSY;
	}
}

static int check_lockout(struct pmc_why *why)
{
	/* A property of the kernel and the CPU, so one proof is enough. */
	static bool proven;
	int err = proven ? 0 : pmc_in_worker(try_perf, NULL);

	proven = !err;
	if (err == -EBUSY)
		why->reason = PMC_REASON_NO_LOCKOUT;
	return err;
}

static int read_kvm_parameter(void *unused)
{
	const char *path = pmc_pmu.vendor == PMC_VENDOR_AMD ?
				   "module/kvm_amd/parameters/enable_mediated_pmu" :
				   "module/kvm_intel/parameters/enable_mediated_pmu";
	struct file *file = file_open_root_mnt(sysfs, path, O_RDONLY, 0);
	char value = 'N';
	loff_t pos = 0;

	if (IS_ERR(file))
		return 0;
	kernel_read(file, &value, 1, &pos);
	__fput_sync(file);
	return value == 'Y';
}

/* A mediated PMU reserves nothing, and any guest may start to use the registers at any time. */
static int check_kvm(struct pmc_why *why)
{
	if (!sysfs || !pmc_in_worker(read_kvm_parameter, NULL))
		return 0;
	pr_info_ratelimited(
		"KVM has enable_mediated_pmu=1, so its guests cannot be kept off the PMU\n");
	why->reason = PMC_REASON_NO_LOCKOUT;
	return -EBUSY;
}

static int lock_perf_out(struct pmc_why *why)
{
	int err;

	if (reserve()) {
		pmc_watchdog_note();
		return 0;
	}

	err = pmc_watchdog_pause();
	if (!err && reserve()) {
		pr_info_ratelimited("the NMI watchdog is paused while the PMU is in use\n");
		return 0;
	}
	if (!err)
		pmc_watchdog_resume();
	why->reason = err == -EPERM ? PMC_REASON_WATCHDOG : PMC_REASON_PERF_EVENT;
	return -EBUSY;
}

static void let_perf_in(void)
{
	unreserve();
	pmc_watchdog_resume();
}

int pmc_claim_get(struct pmc_why *why)
{
	int err;

	lockdep_assert_held(&pmc_mutex);
	if (!held) {
		err = check_kvm(why) ?: lock_perf_out(why);
		if (err)
			return err;
		err = check_lockout(why);
		if (err) {
			let_perf_in();
			return err;
		}
		pmc_cpu_take_all();
		pmc_count_stat(takeovers);
		WRITE_ONCE(held, true);
	}
	users++;
	return 0;
}

/* Returns true if pmc_claim_trim() now has something to do. */
bool pmc_claim_put(void)
{
	lockdep_assert_held(&pmc_mutex);
	return !--users;
}

/* Gives the PMU back if no group uses it. */
void pmc_claim_trim(void)
{
	lockdep_assert_held(&pmc_mutex);
	if (!held || users)
		return;
	pmc_sync();
	pmc_cpu_give_all();
	let_perf_in();
	WRITE_ONCE(held, false);
}

bool pmc_claim_is_held(void)
{
	return READ_ONCE(held);
}

/* Whether perf_event has the PMU, for the watchdog or for anyone else. */
bool pmc_claim_kernel_holds(void)
{
	lockdep_assert_held(&pmc_mutex);
	if (held || pmc_pmu.absent)
		return false;
	if (!reserve())
		return true;
	unreserve();
	return false;
}
