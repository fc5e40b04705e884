// SPDX-License-Identifier: GPL-2.0-only
/*
 * A procfs of our own. It is the only exported way to the ptrace check and to
 * the watchdog's switch, and the caller's /proc may be anything, or gone.
 */
#include "driver.h"

#include <linux/fs.h>
#include <linux/mount.h>

static struct vfsmount *procfs __ro_after_init;

/* In a worker, to get the initial PID namespace wherever we are loaded from. */
static int __init mount_procfs(void *unused)
{
	struct file_system_type *type = get_fs_type("proc");

	if (!type)
		return -ENODEV;
	procfs = kern_mount(type);
	return PTR_ERR_OR_ZERO(procfs);
}

int __init pmc_procfs_init(void)
{
	return pmc_in_worker(mount_procfs, NULL);
}

void pmc_procfs_exit(void)
{
	kern_unmount(procfs);
}

/* With the caller's credentials. */
struct file *pmc_procfs_open(const char *path, int flags)
{
	return file_open_root_mnt(procfs, path, flags, 0);
}
