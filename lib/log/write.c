// SPDX-License-Identifier: MIT
/* Opening, flushing and closing the log. */
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "device.h"

static struct libpmc_logging *const logging = &libpmc.logging;

void libpmc_log_lock(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&logging->lock);
	logging->cancel_state = state;
}

void libpmc_log_unlock(void)
{
	int state = logging->cancel_state;

	pthread_mutex_unlock(&logging->lock);
	pthread_setcancelstate(state, NULL);
}

/* Waits until the thread has dealt with everything up to now. It drops the lock meanwhile. */
static void ask(struct log_writer *writer)
{
	uint64_t request = ++writer->requested;
	int state = logging->cancel_state;

	writer->waiters++;
	eventfd_write(writer->wake_fd, 1);
	while (writer->served < request)
		pthread_cond_wait(&writer->progress, &logging->lock);
	writer->waiters--;
	pthread_cond_broadcast(&writer->progress);
	logging->cancel_state = state;
}

/* Its thread has ended, or never began. Returns the errno of a failed write. */
static int free_writer(struct log_writer *writer)
{
	int error, state = logging->cancel_state;

	while (writer->waiters)
		pthread_cond_wait(&writer->progress, &logging->lock);
	logging->cancel_state = state;

	libpmc_output_close(&writer->output);
	error = writer->output.error;
	logging->last_error = error;
	libpmc_unmap_rings(writer);
	if (writer->wake_fd >= 0)
		close(writer->wake_fd);
	pthread_cond_destroy(&writer->progress);
	free(writer);
	logging->writer = NULL;
	logging->output = NULL;
	libpmc_log_forget_unused();
	return error;
}

static int start_thread(struct log_writer *writer)
{
	pthread_attr_t attr;
	sigset_t all;
	int error;

	writer->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (writer->wake_fd < 0)
		return errno;
	sigfillset(&all);
	pthread_attr_init(&attr);
	error = pthread_attr_setsigmask_np(&attr, &all) ?:
			pthread_create(&writer->thread, &attr, libpmc_run_writer, writer);
	pthread_attr_destroy(&attr);
	if (error)
		return error;
	ask(writer);
	if (writer->error)
		pthread_join(writer->thread, NULL);
	return writer->error;
}

static int open_log(int fd, uint32_t ring_size)
{
	struct log_writer *writer;
	int error;

	if (logging->writer)
		return libpmc_fail(EBUSY, "there is a log already; close it first");
	writer = calloc(1, sizeof(*writer) + libpmc.machine.out_ncpu * sizeof(void *));
	if (!writer)
		return libpmc_op_failed(-ENOMEM, "open the log", NULL);
	writer->config = (struct pmc_op_configurelog){ .size = sizeof(writer->config),
						       .flags = PMC_LOG_EXEMPT_CALLER,
						       .ring_size = ring_size };
	writer->user_fd = fd;
	writer->output.fd = -1;
	pthread_cond_init(&writer->progress, NULL);
	logging->writer = writer;
	logging->totals = (struct pmc_log_totals){};

	error = start_thread(writer);
	if (!error)
		return 0;
	free_writer(writer);
	if (error == EOPNOTSUPP)
		return libpmc_fail(error,
				   "cannot log: this kernel has no kprobes to see mappings by");
	if (error == EINVAL && ring_size)
		return libpmc_fail(error, "a ring is a power of two from %d to %d bytes, not %u",
				   getpagesize(), PMC_RING_MAX, ring_size);
	return libpmc_op_failed(-error, "open the log", NULL);
}

int pmc_configure_log(int fd, uint32_t ring_size)
{
	int ret;

	if (fd < 0)
		return pmc_close_logfile();
	if (pmc_init())
		return -1;
	libpmc_log_lock();
	ret = open_log(fd, ring_size);
	libpmc_log_unlock();
	return ret;
}

int pmc_configure_logfile(int fd)
{
	return pmc_configure_log(fd, 0);
}

static int verdict(int error)
{
	return error ? libpmc_fail(error, "cannot write the log: %m; it holds what came before") :
		       0;
}

static int no_log(void)
{
	return libpmc_fail(EINVAL, "there is no log; call pmc_configure_logfile() first");
}

static bool is_open(void)
{
	return logging->output && !logging->writer->closing;
}

int pmc_flush_logfile(void)
{
	int ret;

	libpmc_log_lock();
	if (is_open()) {
		ask(logging->writer);
		ret = verdict(logging->output->error);
	} else {
		ret = no_log();
	}
	libpmc_log_unlock();
	return ret;
}

int pmc_close_logfile(void)
{
	int ret;

	libpmc_log_lock();
	if (is_open()) {
		logging->writer->closing = true;
		ask(logging->writer);
		pthread_join(logging->writer->thread, NULL);
		ret = verdict(free_writer(logging->writer));
	} else {
		ret = no_log();
	}
	libpmc_log_unlock();
	return ret;
}

static __attribute__((destructor)) void close_at_exit(void)
{
	if (logging->writer)
		pmc_close_logfile();
}

int pmc_writelog(uint32_t cookie)
{
	struct pmc_op_log op = { .size = sizeof(op), .cookie = cookie };
	int err;

	if (!logging->output)
		return no_log();
	while ((err = libpmc_ioctl(PMC_OP_WRITELOG, &op)) == -EAGAIN)
		if (pmc_flush_logfile())
			return -1;
	return err ? no_log() : 0;
}

int pmc_log_totals(struct pmc_log_totals *totals)
{
	int error;

	libpmc_log_lock();
	*totals = logging->totals;
	error = logging->output ? logging->output->error : logging->last_error;
	libpmc_log_unlock();
	return verdict(error);
}
