// SPDX-License-Identifier: MIT
/*
 * Uses only the names of FreeBSD's libpmc and pmclog: describes the machine, counts a loop,
 * samples it into a log and reads the log back.
 */
#include <sys/types.h>
#include <sys/pmc.h>
#include <sys/pmclog.h>

#include <err.h>
#include <pmc.h>
#include <pmclog.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

#define ROUNDS 1000000
#define PERIOD 100000
#define COOKIE 42

#define MUST(call) ((call) < 0 ? err(EX_OSERR, #call) : (void)0)

static void work(void)
{
	unsigned int rounds = ROUNDS;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

static void describe(void)
{
	const struct pmc_cpuinfo *cpu;
	struct pmc_pmcinfo *rows;

	MUST(pmc_cpuinfo(&cpu));
	printf("%d CPUs of type %s\n", pmc_ncpu(), pmc_name_of_cputype(cpu->pm_cputype));

	MUST(pmc_pmcinfo(0, &rows));
	for (int i = 0; i < pmc_npmc(0); i++) {
		const struct pmc_info *row = &rows->pm_pmcs[i];

		printf("row %s: %s, %s\n", row->pm_name, pmc_name_of_class(row->pm_class),
		       pmc_name_of_disposition(row->pm_rowdisp));
	}
	free(rows);
}

/* Runs work() under a PMC, and returns its count. */
static pmc_value_t watch_work(enum pmc_mode mode)
{
	pmc_value_t value = 0;
	pmc_id_t id;

	MUST(pmc_allocate("instructions,usr", mode, 0, PMC_CPU_ANY, &id,
			  PMC_IS_SAMPLING_MODE(mode) ? PERIOD : 0));
	MUST(pmc_attach(id, getpid()));
	MUST(pmc_start(id));
	work();
	MUST(pmc_stop(id));
	if (PMC_IS_COUNTING_MODE(mode))
		MUST(pmc_read(id, &value));
	MUST(pmc_release(id));
	return value;
}

static void write_log(int fd)
{
	MUST(pmc_configure_logfile(fd));
	watch_work(PMC_MODE_TS);
	MUST(pmc_writelog(COOKIE));
	MUST(pmc_flush_logfile());
	MUST(pmc_close_logfile());
}

static void read_log(int fd)
{
	void *log = pmclog_open(fd);
	struct pmclog_ev ev;
	int samples = 0;

	if (!log)
		err(EX_OSERR, "pmclog_open");
	while (pmclog_read(log, &ev) == 0) {
		if (ev.pl_type == PMCLOG_TYPE_USERDATA)
			printf("%u is the cookie\n", ev.pl_u.pl_u.pl_userdata);
		if (ev.pl_type == PMCLOG_TYPE_CALLCHAIN &&
		    ev.pl_u.pl_cc.pl_pid == (uint32_t)getpid() &&
		    PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(ev.pl_u.pl_cc.pl_cpuflags))
			samples++;
	}
	if (ev.pl_state != PMCLOG_EOF)
		errx(EX_DATAERR, "the log is damaged at offset %jd", (intmax_t)ev.pl_offset);
	pmclog_close(log);
	printf("%d samples\n", samples);
}

int main(void)
{
	FILE *log = tmpfile();

	if (!log)
		err(EX_CANTCREAT, "tmpfile");
	MUST(pmc_init());
	describe();
	printf("%ju instructions\n", (uintmax_t)watch_work(PMC_MODE_TC));
	write_log(fileno(log));
	MUST(lseek(fileno(log), 0, SEEK_SET));
	read_log(fileno(log));
	return 0;
}
