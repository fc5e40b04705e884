// SPDX-License-Identifier: MIT
/* Opening /dev/pmc, once in each process. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

struct libpmc_state libpmc;

static int cannot_open(int error)
{
	switch (error) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (!access("/sys/module/pmc", F_OK))
			return libpmc_fail(error,
					   "the pmc module is loaded, but " PMC_DEVICE
					   " is missing here; a container needs it passed in");
		return libpmc_fail(error, "the pmc module is not loaded, so there is no " PMC_DEVICE
					  "; run: sudo modprobe pmc");
	case EACCES:
	case EPERM:
		return libpmc_fail(
			error, "no permission to open " PMC_DEVICE
			       "; join its group (sudo usermod -aG pmc $USER) and log in again");
	default:
		return libpmc_fail(error, "cannot open " PMC_DEVICE ": %m");
	}
}

static void describe_machine(void)
{
	const struct pmc_op_getcpuinfo *machine = &libpmc.machine;
	struct pmc_cpuinfo *info = &libpmc.cpuinfo;

	info->pm_cputype = libpmc_cputype(machine);
	info->pm_ncpu = machine->out_ncpu;
	info->pm_npmc = machine->out_npmc;
	info->pm_nclass = machine->out_nclass;
	for (uint32_t i = 0; i < machine->out_nclass; i++)
		info->pm_classes[i] = machine->out_classes[i];
}

/* A program that was started without a standard stream must not get ours as one. */
int libpmc_own_copy(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static int open_device(void)
{
	struct pmc_op_bind bind = { .size = sizeof(bind) };
	int fd = open(PMC_DEVICE, O_RDWR | O_CLOEXEC);
	int err;

	if (fd >= 0 && fd <= STDERR_FILENO) {
		int low = fd;

		fd = libpmc_own_copy(low);
		close(low);
	}
	if (fd < 0)
		return cannot_open(errno);

	libpmc.fd = fd;
	libpmc.machine.size = sizeof(libpmc.machine);
	/* A fork handler that closed the child's copy would cost each child three page faults. */
	err = libpmc_ioctl(PMC_OP_GETCPUINFO, &libpmc.machine) ?: libpmc_ioctl(PMC_OP_BIND, &bind);
	if (err) {
		close(fd);
		return libpmc_fail(-err, PMC_DEVICE " does not answer as the pmc driver: %m");
	}
	describe_machine();
	__atomic_store_n(&libpmc.open, true, __ATOMIC_RELEASE);
	return 0;
}

int pmc_init(void)
{
	int ret, cancel;

	if (__atomic_load_n(&libpmc.open, __ATOMIC_ACQUIRE))
		return 0;
	if (madvise(&libpmc, sizeof(libpmc), MADV_WIPEONFORK))
		return libpmc_fail(errno, "cannot prepare for fork(): %m");

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_mutex_lock(&libpmc.lock);
	ret = libpmc.open ? 0 : open_device();
	pthread_mutex_unlock(&libpmc.lock);
	pthread_setcancelstate(cancel, NULL);
	return ret;
}

const struct pmc_op_getcpuinfo *libpmc_machine(void)
{
	return pmc_init() ? NULL : &libpmc.machine;
}

int libpmc_call(enum pmc_ops op, void *arg, const char *action)
{
	int err;

	if (pmc_init())
		return -1;
	err = libpmc_ioctl(op, arg);
	return err ? libpmc_op_failed(err, action, NULL) : 0;
}
