// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "log.h"

pmc_id_t sampler(struct pmc_event_config event, uint32_t flags, int cpu)
{
	const char *name = "sampled";
	pmc_id_t id;

	LIB(pmc_allocate_encoded(&event, &name, 1, cpu == PMC_CPU_ANY ? PMC_MODE_TS : PMC_MODE_SS,
				 flags, cpu, &id));
	return id;
}

uint64_t count_of(pmc_id_t id)
{
	pmc_value_t count;

	LIB(pmc_read(id, &count));
	return count;
}

int log_begin(void)
{
	int fd = memfd_create("log", MFD_CLOEXEC);

	CHECK(fd >= 0);
	LIB(pmc_configure_logfile(fd));
	return fd;
}

struct cursor {
	struct pmclog_ev event;
	void *reader;
	int fd;
};

/* Opened anew, for an offset of its own. */
const struct pmclog_ev *log_open(int fd)
{
	struct cursor *cursor = calloc(1, sizeof(*cursor));
	char path[32];

	CHECK(cursor);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	cursor->fd = open(path, O_RDONLY | O_CLOEXEC);
	CHECK(cursor->fd >= 0);
	cursor->reader = pmclog_open(cursor->fd);
	CHECK(cursor->reader);
	return &cursor->event;
}

bool log_next(const struct pmclog_ev *ev)
{
	struct cursor *cursor = (struct cursor *)ev;

	if (!pmclog_read(cursor->reader, &cursor->event))
		return true;
	LIB(ev->pl_state != PMCLOG_EOF);
	pmclog_close(cursor->reader);
	close(cursor->fd);
	free(cursor);
	return false;
}

bool log_next_sample(const struct pmclog_ev_callchain *sample)
{
	const struct pmclog_ev *ev = (const void *)sample - offsetof(struct pmclog_ev, pl_u);

	while (log_next(ev))
		if (ev->pl_type == PMCLOG_TYPE_CALLCHAIN)
			return true;
	return false;
}

static void add_sample(struct log_sums *sums, uint64_t period)
{
	if (!sums->samples++ || period < sums->least_period)
		sums->least_period = period;
	sums->weight += period;
}

struct log_sums log_sums(int fd, pmc_id_t id)
{
	struct log_sums sums = {};

	for_each_event(ev, fd) {
		if (ev->pl_type == PMCLOG_TYPE_DROPNOTIFY)
			sums.throttles += ev->pl_u.pl_dn.pl_reason == PMCLOG_DROP_THROTTLED;
		if (ev->pl_type == PMCLOG_TYPE_CALLCHAIN &&
		    (id == PMC_ID_INVALID || id == ev->pl_u.pl_cc.pl_pmcid))
			add_sample(&sums, ev->pl_u.pl_cc.pl_period);
		sums.closed = ev->pl_type == PMCLOG_TYPE_CLOSELOG;
	}
	return sums;
}

bool is_kernel_address(uint64_t address)
{
	static uint64_t kernel_start;
	struct utsname system;

	if (!kernel_start) {
		CHECK(!uname(&system));
		kernel_start = strcmp(system.machine, "x86_64") ? 0xc0000000 : 1ULL << 63;
	}
	return address >= kernel_start;
}

int kernel_log_open(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	CHECK(fd >= 0 && lseek(fd, 0, SEEK_END) >= 0);
	return fd;
}

bool kernel_log_has(int fd, const char *text)
{
	char message[8192];
	ssize_t length;

	while ((length = read(fd, message, sizeof(message))) > 0)
		if (memmem(message, length, text, strlen(text)))
			return true;
	return false;
}
