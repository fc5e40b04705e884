// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl check: runs a loop of known length on every counter of every CPU. */
#include <argp.h>
#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <string.h>

#include "command.h"
#include "info.h"

#define TURNS 1000000ULL
#define TRIES 5

/* Silicon miscounts a little at each interrupt, and the reads are a few instructions too. */
#define ABOUT(count)                                               \
	{                                                          \
		(count) - (count) / 1000, (count) + (count) / 1000 \
	}
/* A clock has no known count. It must not stand, nor jump as a broken high bit would make it. */
#define TICKING                            \
	{                                  \
		TURNS / 100, TURNS * 10000 \
	}

#define USER(code) ((code) | PMC_SELECT_USR)
/* Fewer than 255 of any event happen in every cycle. */
#define EVERY_UNCORE_CYCLE (0x01 | PMC_SELECT_INV | PMC_SELECT_CMASK)

struct probe {
	enum pmc_class class_id;
	uint32_t rows;
	const char *name;
	uint64_t select;
	struct {
		uint64_t least, most;
	};
};

static const struct probe probes[] = {
	{ PMC_CLASS_IAP, ~0U, "instructions", USER(0xc0), ABOUT(2 * TURNS) },
	{ PMC_CLASS_IAP, ~0U, "branches", USER(0xc4), ABOUT(TURNS) },
	{ PMC_CLASS_K8, ~0U, "instructions", USER(0xc0), ABOUT(2 * TURNS) },
	{ PMC_CLASS_K8, ~0U, "branches", USER(0xc2), ABOUT(TURNS) },
	{ PMC_CLASS_IAF, PMC_ROW_FIXED(0), "instructions", USER(0xc0), ABOUT(2 * TURNS) },
	{ PMC_CLASS_IAF, PMC_ROW_FIXED(1), "cycles", USER(0x3c), TICKING },
	{ PMC_CLASS_IAF, PMC_ROW_FIXED(2), "reference cycles", USER(0x0300), TICKING },
	{ PMC_CLASS_IAF, PMC_ROW_FIXED(3), "slots", USER(0x0400), TICKING },
	{ PMC_CLASS_UCF, ~0U, "uncore cycles", 0, TICKING },
	{ PMC_CLASS_UCP, ~0U, "uncore cycles", EVERY_UNCORE_CYCLE, TICKING },
};

enum verdict { RIGHT, WRONG, SKIPPED, VERDICTS };

struct check {
	const char *cpus;
	bool verbose;
	int cpu;
	const struct pmc_info *row;
	int tally[VERDICTS];
};

static const struct argp_option option_list[] = {
	{ "cpu", 'C', "LIST", 0, "Check these CPUs only, such as 0,2-5", 0 },
	{ "verbose", 'v', NULL, 0, "Show the counts that are right too", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct check *check = state->input;

	if (key == 'C')
		check->cpus = arg;
	else if (key == 'v')
		check->verbose = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.doc = "Run a loop of known length on every counter of every CPU.\v"
	       "Instructions and branches must be right within 0.1%; clocks must advance. Counters that are held or disabled are skipped.\n\n"
	       "Examples:\n"
	       "  sudo pmcctl check\n"
	       "  pmcctl check -v -C 0\n\n"
	       "The exit status is 1 if a counter is wrong, and 125 if none could be checked.",
};

static enum verdict __attribute__((format(printf, 3, 4)))
conclude(const struct check *check, enum verdict verdict, const char *format, ...)
{
	static const char *const words[] = { "right", "WRONG", "skipped" };
	char text[1024];
	va_list args;

	if (verdict == RIGHT && !check->verbose)
		return verdict;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	printf("CPU %-3d %-9s %s: ", check->cpu, check->row->pm_name, words[verdict]);
	put_text(text, stdout);
	putchar('\n');
	return verdict;
}

static int start_probe(const struct check *check, const struct probe *probe, enum pmc_mode mode,
		       pmc_id_t *id)
{
	const struct pmc_info *row = check->row;
	uint32_t type = row->pm_caps & PMC_CAP_DOMWIDE ? 0 : row->pm_core_type;
	struct pmc_event_config event = { .class_id = row->pm_class, .core_types = 1U << type };
	bool thread = mode == PMC_MODE_TC;

	event.config[type] = (struct pmc_config){ .select = probe->select, .rows = row->pm_mask };
	if (pmc_allocate_encoded(&event, &probe->name, 1, mode, thread ? PMC_F_THREAD : 0,
				 thread ? PMC_CPU_ANY : check->cpu, id))
		return -1;
	if (!pmc_start(*id))
		return 0;
	pmc_release(*id);
	return -1;
}

static int count_loop(pmc_id_t id, uint64_t *count)
{
	unsigned long turns = TURNS;
	pmc_value_t before;

	if (pmc_read(id, &before))
		return -1;
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc", "memory");
	if (pmc_read(id, count))
		return -1;
	*count -= before;
	return 0;
}

/* A storm of interrupts, or another task on a system-wide PMC, spoils a try but not all. */
static enum verdict judge(const struct check *check, const struct probe *probe, pmc_id_t id)
{
	uint64_t count;

	for (int i = 0; i < TRIES; i++) {
		if (count_loop(id, &count))
			return conclude(check, WRONG, "%s", pmc_error());
		if (count >= probe->least && count <= probe->most)
			return conclude(check, RIGHT, "%" PRIu64 " %s", count, probe->name);
	}
	return conclude(check, WRONG, "%" PRIu64 " %s, not %" PRIu64 " to %" PRIu64, count,
			probe->name, probe->least, probe->most);
}

static enum verdict run_probe(const struct check *check, const struct probe *probe)
{
	enum verdict verdict;
	pmc_id_t id;

	/* A thread's PMC needs no privilege, but it needs the row on every CPU. */
	if ((check->row->pm_caps & PMC_CAP_DOMWIDE ||
	     start_probe(check, probe, PMC_MODE_TC, &id)) &&
	    start_probe(check, probe, PMC_MODE_SC, &id))
		return conclude(check, SKIPPED, "%s", pmc_error());
	verdict = judge(check, probe, id);
	must(pmc_release(id));
	return verdict;
}

static enum verdict check_row(const struct check *check)
{
	const struct pmc_info *row = check->row;
	enum verdict verdict = SKIPPED;
	char holder[HOLDER_MAX];

	describe_holder(row, true, holder);
	if (strcmp(holder, "free") != 0)
		return conclude(check, SKIPPED, "%s", holder);
	for (const struct probe *p = probes; p < probes + ARRAY_SIZE(probes); p++) {
		if (p->class_id != row->pm_class || !(p->rows & row->pm_mask))
			continue;
		verdict = run_probe(check, p);
		if (verdict != RIGHT)
			break;
	}
	return verdict;
}

static bool move_to(int cpu)
{
	cpu_set_t *set = must_have(CPU_ALLOC(cpu + 1));
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	bool moved;

	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	moved = !sched_setaffinity(0, size, set);
	CPU_FREE(set);
	return moved;
}

static void check_cpu(struct check *check)
{
	struct pmc_pmcinfo *table = rows_of_cpu(check->cpu);
	const struct pmc_info *end = table->pm_pmcs + must(pmc_npmc(check->cpu));
	bool here = move_to(check->cpu);

	if (!here)
		printf("CPU %-3d skipped: this process may not run there\n", check->cpu);
	for (const struct pmc_info *row = table->pm_pmcs; row < end; row++) {
		if (!row->pm_mask || row->pm_subclass || row->pm_holder == PMC_HOLDER_ABSENT)
			continue;
		check->row = row;
		check->tally[here ? check_row(check) : SKIPPED]++;
	}
	free(table);
}

static int check(int argc, char **argv)
{
	struct pmc_op_getcpuinfo machine;
	struct check check = { 0 };
	struct cpulist cpus;
	int error;

	parse_arguments(&parser, argc, argv, 0, &check);
	raise_capabilities();
	cpus = cpulist_parse(check.cpus);
	must(pmc_machine(&machine, sizeof(machine)));
	if (machine.out_reason)
		die("%s", pmc_explain(machine.out_reason));
	error = try_the_pmu();
	if (error && error != ENOSPC)
		die("%s", pmc_error());

	for (int i = 0; i < cpus.n; i++) {
		check.cpu = cpus.cpus[i];
		check_cpu(&check);
	}
	free(cpus.cpus);
	if (machine.out_flags & (PMC_INFO_L3 | PMC_INFO_DF))
		puts("The L3 and DF counters are left out: no loop gives them a known count.");
	printf("%d right, %d wrong, %d skipped\n", check.tally[RIGHT], check.tally[WRONG],
	       check.tally[SKIPPED]);
	if (!check.tally[RIGHT] && !check.tally[WRONG])
		die("no counter could be checked");
	return check.tally[WRONG] ? EXIT_FAILURE : EXIT_SUCCESS;
}

SUBCOMMAND("check", check, "Run a loop of known length on every counter");
