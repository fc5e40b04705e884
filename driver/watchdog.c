// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pausing the NMI watchdog, which keeps a perf event open on every CPU. Its
 * sysctl is the only exported switch. All of this runs under pmc_mutex.
 */
#include "driver.h"

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/moduleparam.h>

#define SYSCTL "sys/kernel/nmi_watchdog"

static bool pause_watchdog = true;
module_param(pause_watchdog, bool, 0644);
MODULE_PARM_DESC(pause_watchdog, "Pause the NMI watchdog while the PMU is in use (default: yes)");

/* We turned it off; the sysctl has been on all along. */
static bool paused, left_on;

static bool is_on(void)
{
	struct file *file = pmc_procfs_open(SYSCTL, O_RDONLY);
	char value[4] = "0";
	loff_t pos = 0;

	/* A kernel without the watchdog has no such file. */
	if (IS_ERR(file))
		return false;
	kernel_read(file, value, sizeof(value), &pos);
	__fput_sync(file);
	return value[0] != '0';
}

static int turn(bool on)
{
	struct file *file = pmc_procfs_open(SYSCTL, O_WRONLY);
	loff_t pos = 0;
	ssize_t ret;

	if (IS_ERR(file))
		return PTR_ERR(file);
	ret = kernel_write(file, on ? "1" : "0", 1, &pos);
	__fput_sync(file);
	return ret < 0 ? ret : 0;
}

static int pause(void *unused)
{
	if (!is_on())
		return -ENOENT;
	if (!READ_ONCE(pause_watchdog) || turn(false))
		return -EPERM;
	paused = true;
	return 0;
}

/* -ENOENT: it is not running. -EPERM: it is, and stays. */
int pmc_watchdog_pause(void)
{
	return pmc_in_worker(pause, NULL);
}

static int note(void *unused)
{
	left_on = is_on();
	return 0;
}

/* For a take-over that needed no pause: the watchdog is off, or does without the PMU. */
void pmc_watchdog_note(void)
{
	pmc_in_worker(note, NULL);
}

static int resume(void *unused)
{
	bool on = is_on();

	/* If it was turned on while we had the PMU, it has failed in silence: start it anew. */
	if (on)
		turn(false);
	return on || paused ? turn(true) : 0;
}

/* The PMU must be free by now, or the watchdog would not get it. */
void pmc_watchdog_resume(void)
{
	if (!left_on && pmc_in_worker(resume, NULL))
		pr_err("cannot resume the NMI watchdog; run: sysctl kernel.nmi_watchdog=1\n");
	paused = false;
	left_on = false;
}

bool pmc_watchdog_is_paused(void)
{
	return READ_ONCE(paused);
}
