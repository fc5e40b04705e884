// SPDX-License-Identifier: GPL-2.0-only
/* Each refusal that the ABI documents, on input that is otherwise valid. */
#include <fcntl.h>

#include "support/ring.h"
#include "support/test.h"

#define UNKNOWN_FLAG	 0x40000000
#define SELECT_INTERRUPT (1ULL << 20)
#define SELECT_ENABLE	 (1ULL << 22)

/* Allocates a valid group of two after applying @change to it. */
#define ALLOCATE_WITH(change)                                                       \
	(group = DESCRIBE(fd, 0, instructions(), branches()), (void)(group.change), \
	 try_allocate(&group))

#define EXPECT_BLAMED(group, reason, culprits)                     \
	do {                                                       \
		EXPECT_EQ(reason, (group).request.out_reason);     \
		EXPECT_EQ(culprits, (group).request.out_culprits); \
	} while (0)

TEST(allocate_checks_the_request)
{
	int fd = OPEN_PMU();
	uint64_t groups = driver_stats(fd).out_groups;
	struct raw_group group;

	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.mode = PMC_MODE_TC + 1));
	EXPECT_EQ(EOPNOTSUPP, ALLOCATE_WITH(request.flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.cpu = 0));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.nevents = 0));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.event_size -= 8));
	EXPECT_EQ(groups, driver_stats(fd).out_groups);

	EXPECT_EQ(0, ALLOCATE_WITH(request.flags = 0));
	group.request.events = 0;
	EXPECT_EQ(EFAULT, call(fd, PMC_OP_PMCALLOCATE, &group.request));
}

TEST(allocate_takes_longer_events_with_a_zero_tail)
{
	struct raw_group group = DESCRIBE(OPEN_PMU(), 0, instructions(), branches());
	struct {
		struct pmc_event_config event;
		uint64_t tail;
	} longer[] = { { instructions(), 0 }, { branches(), 1 } };

	group.request.events = (uintptr_t)longer;
	group.request.event_size = sizeof(longer[0]);
	EXPECT_EQ(E2BIG, call(group.fd, PMC_OP_PMCALLOCATE, &group.request));
	longer[1].tail = 0;
	EXPECT_EQ(0, call(group.fd, PMC_OP_PMCALLOCATE, &group.request));
	EXPECT_NE(longer[0].event.out_id, longer[1].event.out_id);
	EXPECT_EQ(PMC_CAP_USER, longer[1].event.out_rings);
}

TEST(allocate_checks_each_event)
{
	int fd = OPEN_PMU();
	struct raw_group group;

	EXPECT_EQ(ENODEV,
		  ALLOCATE_WITH(events[1].class_id = is_amd() ? PMC_CLASS_IAP : PMC_CLASS_K8));
	EXPECT_EQ(2, group.request.out_culprits);
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].subclass = PMC_SUBCLASS_DF + 1));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].core_types = 1 << PMC_CORE_TYPES_MAX));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].config[0].reserved = 1));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1] = soft_event(PMC_SELECT_EVENT)));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].class_id = PMC_CLASS_TSC));

	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].config[0].extra = 1));
	EXPECT_BLAMED(group, PMC_REASON_EXTRA, 2);
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].config[0].rows = PMC_ROW_FIXED(0)));
	EXPECT_BLAMED(group, PMC_REASON_ROWS, 2);
}

TEST(allocate_keeps_reserved_bits_from_the_registers)
{
	const uint64_t bits[] = { SELECT_INTERRUPT, SELECT_ENABLE, 1ULL << 63 };
	int fd = OPEN_PMU();
	struct raw_group group;

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++) {
		EXPECT_EQ(EINVAL, ALLOCATE_WITH(events[1].config[0].select |= bits[i]));
		EXPECT_BLAMED(group, PMC_REASON_SELECT, 2);
	}
}

TEST(allocate_names_the_events_that_clash)
{
	int fd = OPEN_PMU();
	struct raw_group group = DESCRIBE(fd, 0, on_rows(instructions(), PMC_ROW_GENERAL(1)),
					  soft_event(PMC_SOFT_TASK_CLOCK),
					  on_rows(branches(), PMC_ROW_GENERAL(1)));

	EXPECT_EQ(ENOSPC, try_allocate(&group));
	EXPECT_BLAMED(group, PMC_REASON_NONE, 5);
}

TEST(attach_needs_a_live_task)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	pid_t child = child_create_workload("loop", NULL);
	siginfo_t info;

	child_resume(child);
	ASSERT_EQ(0, waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	EXPECT_EQ(ESRCH, try_attach(&group, child));
	child_finish(child);
	EXPECT_EQ(ESRCH, try_attach(&group, child));
}

TEST(attach_refuses_a_kernel_thread)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	char name[16] = "";

	NEED(read(open("/proc/2/comm", O_RDONLY), name, sizeof(name) - 1) > 0 &&
		     !strcmp(name, "kthreadd\n"),
	     "the initial PID namespace");
	EXPECT_EQ(EPERM, try_attach(&group, 2));
	EXPECT_EQ(PMC_REASON_TARGET, group.request.out_reason);
}

TEST(attach_and_detach_work_once)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());

	EXPECT_EQ(EINVAL, try_detach(&group, 0));
	EXPECT_EQ(0, try_attach(&group, 0));
	EXPECT_EQ(EEXIST, try_attach(&group, getpid()));
	EXPECT_EQ(0, try_detach(&group, getpid()));
	EXPECT_EQ(EINVAL, try_detach(&group, 0));
}

TEST(attach_and_start_need_room_beside_other_pmcs)
{
	int fd = OPEN_PMU();
	struct raw_group full = group_allocate(group_describe_distinct(fd, 0, general_rows()));
	struct raw_group late = ALLOCATE(open_device(), 0, soft_event(PMC_SOFT_TASK_CLOCK),
					 branches());
	struct pmc_op_simple start = { .size = sizeof(start), .id = late.id };

	group_start(&full);
	EXPECT_EQ(ENOSPC, try_attach(&late, 0));
	EXPECT_BLAMED(late, PMC_REASON_OTHER_PMCS, 2);
	EXPECT_EQ(ENOSPC, call(late.fd, PMC_OP_PMCSTART, &start));
	group_release(&full);
	EXPECT_EQ(0, call(late.fd, PMC_OP_PMCSTART, &start));
}

TEST(only_the_leader_speaks_for_a_group)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	struct pmc_op_simple member = { .size = sizeof(member), .id = group.events[1].out_id };
	uint64_t value;
	struct pmc_op_read read = { .size = sizeof(read),
				    .id = member.id,
				    .nvalues = 1,
				    .values = (uintptr_t)&value };

	EXPECT_EQ(EINVAL, call(group.fd, PMC_OP_PMCSTART, &member));
	EXPECT_EQ(EINVAL, call(group.fd, PMC_OP_PMCSTOP, &member));
	EXPECT_EQ(EINVAL, call(group.fd, PMC_OP_PMCRELEASE, &member));
	EXPECT_EQ(EINVAL, call(group.fd, PMC_OP_READ, &read));
	group.id = member.id;
	EXPECT_EQ(EINVAL, try_attach(&group, 0));
}

static int read_write(const struct raw_group *group, uint32_t flags)
{
	struct pmc_op_pmcrw arg = { .size = sizeof(arg), .id = group->id, .flags = flags };

	return call(group->fd, PMC_OP_PMCRW, &arg);
}

TEST(writes_need_a_stopped_writable_pmc)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct raw_group tsc = ALLOCATE(group.fd, 0, tsc_event());
	struct pmc_op_pmcsetcount set = { .size = sizeof(set), .id = group.id };

	EXPECT_EQ(EINVAL, read_write(&group, 0));
	EXPECT_EQ(EOPNOTSUPP, read_write(&group, PMC_F_OLDVALUE | UNKNOWN_FLAG));
	EXPECT_EQ(EOPNOTSUPP, read_write(&tsc, PMC_F_NEWVALUE));

	group_start(&group);
	EXPECT_EQ(EBUSY, read_write(&group, PMC_F_NEWVALUE));
	EXPECT_EQ(EBUSY, call(group.fd, PMC_OP_PMCSETCOUNT, &set));
	group_stop(&group);
	EXPECT_EQ(0, read_write(&group, PMC_F_NEWVALUE));
	EXPECT_EQ(0, call(group.fd, PMC_OP_PMCSETCOUNT, &set));
}

static int read_values(const struct raw_group *group, uint32_t flags, uint32_t n, uint64_t *values)
{
	struct pmc_op_read arg = { .size = sizeof(arg),
				   .id = group->id,
				   .flags = flags,
				   .nvalues = n,
				   .values = (uintptr_t)values };

	return call(group->fd, PMC_OP_READ, &arg);
}

TEST(read_checks_its_fields)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	uint64_t values[3] = { 7, 7, 7 };

	EXPECT_EQ(EOPNOTSUPP, read_values(&group, UNKNOWN_FLAG, 2, values));
	EXPECT_EQ(EINVAL, read_values(&group, 0, 3, values));
	EXPECT_EQ(EFAULT, read_values(&group, 0, 2, NULL));
	EXPECT_EQ(0, read_values(&group, 0, 1, values));
	EXPECT_EQ(0, values[0]);
	EXPECT_EQ(7, values[1]);
}

TEST(readgroups_checks_its_fields)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	uint32_t ids[] = { group.id, group.id };
	struct pmc_group_count counts[2];
	struct pmc_op_readgroups arg;

#define READGROUPS_WITH(change)                                  \
	(arg = describe_reading(ids, 2, counts), (void)(change), \
	 call(group.fd, PMC_OP_READGROUPS, &arg))

	EXPECT_EQ(0, READGROUPS_WITH(arg.ngroups = 0));
	EXPECT_EQ(EOPNOTSUPP, READGROUPS_WITH(arg.flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, READGROUPS_WITH(arg.ngroups = PMC_FILE_GROUPS_MAX + 1));
	EXPECT_EQ(EINVAL, READGROUPS_WITH(arg.count_size--));
	EXPECT_EQ(EFAULT, READGROUPS_WITH(arg.ids = 0));
	EXPECT_EQ(EFAULT, READGROUPS_WITH(arg.counts = 0));
	EXPECT_EQ(EINVAL, READGROUPS_WITH(ids[1] = group.events[1].out_id));
	EXPECT_EQ(ENOENT, READGROUPS_WITH(ids[1] = PMC_ID_INVALID));
	EXPECT_EQ(1, arg.out_index);
}

TEST(readtasks_checks_its_fields)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_PER_THREAD, instructions());
	struct raw_group plain = ALLOCATE(group.fd, 0, instructions());
	struct pmc_task_count tasks[2];
	struct pmc_op_readtasks valid = { .size = sizeof(valid),
					  .id = group.id,
					  .ntasks = 2,
					  .tasks = (uintptr_t)tasks,
					  .task_size = sizeof(tasks[0]) };
	struct pmc_op_readtasks arg;

#define READTASKS_WITH(change) \
	(arg = valid, (void)(arg.change), call(group.fd, PMC_OP_READTASKS, &arg))

	group_start(&group);
	thread_join(thread_working(1));
	EXPECT_EQ(EINVAL, READTASKS_WITH(id = plain.id));
	EXPECT_EQ(EOPNOTSUPP, READTASKS_WITH(flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, READTASKS_WITH(task_size = 8));
	EXPECT_EQ(EFAULT, READTASKS_WITH(tasks = 0));
	EXPECT_EQ(EMSGSIZE, READTASKS_WITH(ntasks = 1));
	EXPECT_EQ(2, arg.ntasks);
	EXPECT_EQ(0, READTASKS_WITH(ntasks = 2));
}

static void expect_no_rdpmc(struct __test_metadata *_metadata, struct raw_group group)
{
	struct pmc_op_getpage page = { .size = sizeof(page), .id = group.id };
	struct pmc_op_getmsr msr = { .size = sizeof(msr), .id = group.id };

	EXPECT_EQ(EINVAL, call(group.fd, PMC_OP_GETPAGE, &page));
	EXPECT_EQ(EINVAL, call(group.fd, PMC_OP_PMCGETMSR, &msr));
	EXPECT_TRUE(rdpmc_faults());
}

TEST(rdpmc_is_for_core_pmcs_of_the_caller_alone)
{
	int fd = OPEN_PMU();
	struct raw_group other = ALLOCATE(fd, 0, instructions());

	NEED_RDPMC_OFF();
	MUST(try_attach(&other, child_create(work_forever)));
	expect_no_rdpmc(_metadata, other);
	expect_no_rdpmc(_metadata, ALLOCATE(fd, PMC_F_INHERIT, instructions()));
	expect_no_rdpmc(_metadata, ALLOCATE(fd, PMC_F_DESCENDANTS, instructions()));
	expect_no_rdpmc(_metadata,
			ALLOCATE(fd, 0, instructions(), soft_event(PMC_SOFT_TASK_CLOCK)));
}

TEST(getmsr_needs_a_row_of_its_own_and_one_target)
{
	int fd = OPEN_PMU();
	struct raw_group first = ALLOCATE(fd, 0, on_rows(branches(), PMC_ROW_GENERAL(0)));
	struct raw_group second = ALLOCATE(fd, 0, on_rows(branches(), PMC_ROW_GENERAL(0)));
	struct pmc_op_getmsr arg = { .size = sizeof(arg), .id = second.id };

	group_start(&first);
	group_start(&second);
	EXPECT_EQ(ENOSPC, call(fd, PMC_OP_PMCGETMSR, &arg));
	group_release(&first);
	EXPECT_EQ(0, call(fd, PMC_OP_PMCGETMSR, &arg));
	EXPECT_EQ(EPERM, try_attach(&second, child_create(work_forever)));
}

TEST(the_page_is_read_only)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	void *page = (void *)group_map_page(&group);
	struct pmc_op_getpage arg = { .size = sizeof(arg), .id = group.id };
	size_t size = getpagesize();
	off64_t offset;

	MUST(call(group.fd, PMC_OP_GETPAGE, &arg));
	offset = (off64_t)arg.out_offset;
	EXPECT_EQ(-1, mprotect(page, size, PROT_READ | PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mmap64(NULL, size, PROT_WRITE, MAP_SHARED, group.fd, offset));
	EXPECT_EQ(MAP_FAILED, mmap64(NULL, 2 * size, PROT_READ, MAP_SHARED, group.fd, offset));
	EXPECT_EQ(MAP_FAILED, mmap64(NULL, size, PROT_READ, MAP_SHARED, open_device(), offset));
}

/* Likewise for a group that samples. */
#define SAMPLE_WITH(flags, fields, change)                                             \
	(group = sampling(fields, DESCRIBE(fd, flags, every(PERIOD, instructions()))), \
	 (void)(group.change), try_allocate(&group))

TEST(allocate_checks_what_to_sample)
{
	const uint32_t stack = PERF_SAMPLE_STACK_USER;
	int fd = OPEN_PMU();
	struct raw_group group;

	EXPECT_EQ(0, SAMPLE_WITH(0, stack, request.stack_size = PMC_STACK_MAX));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, stack, request.stack_size = PMC_STACK_MAX + 8));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, stack, request.stack_size = 12));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, stack, request.stack_size = 0));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, 0, request.stack_size = 8));
	EXPECT_EQ(EOPNOTSUPP, SAMPLE_WITH(0, 0, request.sample_fields = PERF_SAMPLE_ADDR));
	EXPECT_EQ(EOPNOTSUPP, SAMPLE_WITH(0, 0, events[0] = every(PERIOD, tsc_event())));
	EXPECT_EQ(EOPNOTSUPP, SAMPLE_WITH(0, 0, events[0] = soft_event(PMC_SOFT_TASK_CLOCK)));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, 0, events[0].count = UINT64_MAX));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(PMC_F_FREQUENCY, 0, events[0].count = 0));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, 0, request.flags = PMC_F_USERCALLCHAIN));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, 0, request.flags = PMC_F_LOG_PROCEXIT));
	EXPECT_EQ(EINVAL, SAMPLE_WITH(0, 0, request.mode = PMC_MODE_SS));

	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.sample_fields = PERF_SAMPLE_IP));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.flags = PMC_F_CALLCHAIN));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.flags = PMC_F_LOG_PROCCSW | PMC_F_MULTIPLEX));
	EXPECT_EQ(EINVAL, ALLOCATE_WITH(request.flags = PMC_F_LOG_PROCEXIT | PMC_F_PER_THREAD));
}

TEST(a_file_has_one_log_of_a_proper_size)
{
	struct pmc_op_configurelog arg = { .size = sizeof(arg), .flags = UNKNOWN_FLAG };
	int fd = open_device();

	EXPECT_EQ(EOPNOTSUPP, call(fd, PMC_OP_CONFIGURELOG, &arg));
	EXPECT_EQ(EINVAL, try_configure_log(fd, getpagesize() / 2));
	EXPECT_EQ(EINVAL, try_configure_log(fd, 3 * getpagesize()));
	EXPECT_EQ(EINVAL, try_configure_log(fd, 2 * PMC_RING_MAX));
	EXPECT_EQ(0, try_configure_log(fd, getpagesize()));
	EXPECT_EQ(EBUSY, try_configure_log(fd, getpagesize()));
}

TEST(logging_needs_a_log)
{
	int fd = OPEN_PMU();
	struct raw_group counter = ALLOCATE(fd, PMC_F_LOG_PROCEXIT, instructions());
	struct pmc_op_simple start = { .size = sizeof(start), .id = counter.id };

	EXPECT_EQ(ENODATA, call(fd, PMC_OP_PMCSTART, &start));
	EXPECT_EQ(EINVAL, try_log_op(fd, PMC_OP_FLUSHLOG));
	EXPECT_EQ(EINVAL, try_log_op(fd, PMC_OP_WRITELOG));
	EXPECT_EQ(EINVAL, try_log_op(fd, PMC_OP_CLOSELOG));
	MUST(try_configure_log(fd, getpagesize()));
	EXPECT_EQ(0, call(fd, PMC_OP_PMCSTART, &start));
}

static int try_map(int fd, size_t pages, int flags, uint64_t offset)
{
	void *ring = mmap64(NULL, pages * getpagesize(), PROT_READ | PROT_WRITE, flags, fd,
			    (off64_t)offset);

	return ring == MAP_FAILED ? errno : 0;
}

TEST(a_ring_is_mapped_whole_and_shared)
{
	struct pmc_op_configurelog arg = { .size = sizeof(arg), .ring_size = getpagesize() };
	int fd = open_device();
	uint64_t past_the_cpus = (uint64_t)cpu_info(fd).out_ncpu * getpagesize();

	MUST(call(fd, PMC_OP_CONFIGURELOG, &arg));
	EXPECT_EQ(0, try_map(fd, 3, MAP_SHARED, arg.out_offset));
	EXPECT_EQ(EINVAL, try_map(fd, 2, MAP_SHARED, arg.out_offset));
	EXPECT_EQ(EINVAL, try_map(fd, 4, MAP_SHARED, arg.out_offset));
	EXPECT_EQ(EINVAL, try_map(fd, 3, MAP_PRIVATE, arg.out_offset));
	EXPECT_EQ(EINVAL, try_map(fd, 3, MAP_SHARED, arg.out_offset + past_the_cpus));
	EXPECT_EQ(EINVAL, try_map(open_device(), 3, MAP_SHARED, arg.out_offset));
}

TEST(a_bound_file_is_empty_after_its_process_closes_a_copy)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct pmc_op_bind bind = { .size = sizeof(bind) };
	uint64_t count;

	MUST(try_configure_log(group.fd, getpagesize()));
	close(dup(group.fd));
	MUST(call(group.fd, PMC_OP_BIND, &bind));
	child_finish(child_create_workload("loop", NULL));
	EXPECT_EQ(0, try_count(&group, 0, &count));

	close(dup(group.fd));
	EXPECT_EQ(ENOENT, try_count(&group, 0, &count));
	EXPECT_EQ(EINVAL, try_log_op(group.fd, PMC_OP_FLUSHLOG));
}

TEST_HARNESS_MAIN
