// SPDX-License-Identifier: GPL-2.0-only
/* What a sample holds, and what it keeps from an ordinary user. */
#include <asm/perf_regs.h>
#include <sys/syscall.h>

#include "record/log.h"
#include "support/test.h"

#define SHALLOW 10

static uintptr_t return_to_descend, return_to_caller;

static void call_the_kernel(void)
{
	for (int i = 0; i < 5000; i++)
		syscall(SYS_getppid);
}

/* Asking for its address makes the compiler keep the frame. */
static __attribute__((noinline, flatten)) void descend(int depth)
{
	if (depth) {
		void (*volatile again)(int) = descend;

		if (!return_to_caller)
			return_to_caller = (uintptr_t)__builtin_return_address(0);
		again(depth - 1);
	} else {
		return_to_descend = (uintptr_t)__builtin_return_address(0);
		work(3);
	}
	__asm__ volatile("" : : "r"(__builtin_frame_address(0)));
}

static int start_chains(struct pmc_event_config event)
{
	pmc_id_t id = sampler(event, PMC_F_THREAD | PMC_F_CALLCHAIN, PMC_CPU_ANY);
	int log = log_begin();

	LIB(pmc_start(id));
	return log;
}

static uint32_t frames_of_descend(const struct pmclog_ev_callchain *sample)
{
	uint32_t n = 0;

	while (n + 1 < sample->pl_npc && sample->pl_pc[n + 1] == return_to_descend)
		n++;
	return n;
}

TEST(a_user_chain_has_every_caller)
{
	int log, whole = 0, announced = 0;

	NEED_PMU();
	log = start_chains(every(PERIOD, instructions()));
	descend(SHALLOW);
	LIB(pmc_close_logfile());

	for_each_sample(sample, log)
		whole += frames_of_descend(sample) == SHALLOW && sample->pl_npc > SHALLOW + 1 &&
			 sample->pl_pc[SHALLOW + 1] == return_to_caller;
	EXPECT_BETWEEN(27, 30, whole);
	for_each_event(ev, log)
		announced += ev->pl_type == PMCLOG_TYPE_PMCALLOCATE &&
			     ev->pl_u.pl_a.pl_flags & PMC_F_CALLCHAIN;
	EXPECT_EQ(1, announced);
}

TEST(a_chain_ends_at_128_frames)
{
	int log, cut = 0;

	NEED_PMU();
	log = start_chains(every(PERIOD, instructions()));
	descend(200);
	LIB(pmc_close_logfile());
	for_each_sample(sample, log)
		cut += sample->pl_npc == 128 && frames_of_descend(sample) == 127;
	EXPECT_BETWEEN(27, 30, cut);
}

TEST(a_kernel_chain_goes_on_into_user_mode)
{
	int log, joined = 0;

	NEED_PMU();
	NEED_ROOT();
	log = start_chains(every(PERIOD / 7, in_rings(PMC_SELECT_OS, instructions())));
	call_the_kernel();
	LIB(pmc_close_logfile());

	for_each_sample(sample, log) {
		joined += sample->pl_nkernel >= 3 && sample->pl_npc > sample->pl_nkernel;
		for (uint32_t i = 0; i <= sample->pl_nkernel && i < sample->pl_npc; i++)
			ASSERT_EQ(i < sample->pl_nkernel, is_kernel_address(sample->pl_pc[i]));
	}
	EXPECT_LT(0, joined);
}

/* An NMI that comes late, as on AMD, finds the task in the kernel. */
TEST(no_kernel_address_reaches_an_ordinary_user)
{
	int log;

	NEED_PMU();
	NEED_ROOT();
	become_member(ALICE);
	log = start_chains(every(1009, in_rings(0, instructions())));
	call_the_kernel();
	LIB(pmc_close_logfile());

	EXPECT_LT(10, log_sums(log, PMC_ID_INVALID).samples);
	for_each_sample(sample, log) {
		ASSERT_EQ(0, sample->pl_nkernel);
		ASSERT_FALSE(is_kernel_address(sample->pl_pc[0]));
	}
	for_each_event(ev, log)
		ASSERT_FALSE(ev->pl_type == PMCLOG_TYPE_MAP_IN && ev->pl_u.pl_mi.pl_pid == -1);
}

struct words {
	const uint64_t *at; /* after the identifier */
	size_t n;
};

/* The first sample of some work, from a bare ring. */
static struct words one_sample(uint32_t fields, uint32_t stack_size)
{
	struct raw_group group = sampling(fields, DESCRIBE(open_device(), PMC_F_THREAD,
							   every(PERIOD, instructions())));
	struct raw_ring ring = ring_open(group.fd, 0);
	const struct perf_event_header *record;

	group.request.stack_size = stack_size;
	group = group_allocate(group);
	group_start(&group);
	work(1);
	group_release(&group);
	record = ring_next(&ring, PERF_RECORD_SAMPLE);
	CHECK(record && *(const uint64_t *)(record + 1) == group.id);
	return (struct words){ (const uint64_t *)record + 2, record->size / sizeof(uint64_t) - 2 };
}

static uint64_t one_field(uint32_t field)
{
	struct words words = one_sample(field, 0);

	CHECK(words.n == 1);
	return words.at[0];
}

TEST(the_mask_picks_the_plain_fields)
{
	uint64_t start = now_ns(), time;

	NEED_PMU();
	EXPECT_EQ(0, one_sample(PERF_SAMPLE_IDENTIFIER, 0).n);
	EXPECT_EQ(5, one_sample(0, 0).n);
	EXPECT_BETWEEN((uintptr_t)one_sample - 4096, (uintptr_t)one_sample + 4096,
		       one_field(PERF_SAMPLE_IP));
	EXPECT_EQ((uint64_t)gettid() << 32 | getpid(), one_field(PERF_SAMPLE_TID));
	EXPECT_EQ(0, one_field(PERF_SAMPLE_CPU));
	EXPECT_EQ(PERIOD, one_field(PERF_SAMPLE_PERIOD));
	time = one_field(PERF_SAMPLE_TIME);
	EXPECT_BETWEEN(start, now_ns(), time);
}

TEST(the_mask_picks_registers_and_a_stack)
{
	const uint32_t size = 4096;
	volatile uint64_t mark = 0x5a17c0ffee15600d;
	uint64_t wanted = mark;
	struct words regs, stack;

	NEED_PMU();
	regs = one_sample(PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER, 0);
	EXPECT_EQ(sizeof(long) == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32,
		  regs.at[1]);
	EXPECT_EQ(regs.at[0], regs.at[2 + PERF_REG_X86_IP]);
	EXPECT_BETWEEN((uintptr_t)&mark - PMC_STACK_MAX, (uintptr_t)&mark,
		       regs.at[2 + PERF_REG_X86_SP]);

	stack = one_sample(PERF_SAMPLE_STACK_USER, size);
	EXPECT_EQ(size, stack.at[0]);
	EXPECT_EQ(2 + size / sizeof(uint64_t), stack.n);

	/* This one runs into the stack's end, or covers this frame anyway. */
	stack = one_sample(PERF_SAMPLE_STACK_USER, PMC_STACK_MAX);
	EXPECT_EQ(stack.at[0], stack.at[stack.n - 1]);
	EXPECT_NE(NULL, memmem(stack.at + 1, stack.at[0], &wanted, sizeof(wanted)));
}

TEST_HARNESS_MAIN
