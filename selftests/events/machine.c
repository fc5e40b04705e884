// SPDX-License-Identifier: GPL-2.0-only
/* What depends on the driver's description of the machine, and libpmc's lookups. */
#include <pthread.h>
#include <stdlib.h>

#include <kselftest_harness.h>

#undef ARRAY_SIZE
#include "internal.h"

static struct pmc_op_getcpuinfo machine;
static struct pmc_event_config event;

const struct pmc_op_getcpuinfo *libpmc_machine(void)
{
	return &machine;
}

static void be_intel(uint32_t model)
{
	machine = (struct pmc_op_getcpuinfo){
		.out_vendor = PMC_VENDOR_INTEL,
		.out_family = 6,
		.out_model = model,
		.out_ncore_types = 1,
		.out_core_types[0].rows = 0x7000f,
	};
}

static int error_of(const char *spec)
{
	return pmc_encode(spec, NULL, &event) ? errno : 0;
}

static int count_name(enum pmc_class class_id, const char *name)
{
	const char **names = NULL;
	int n = 0, count = 0;

	pmc_event_names_of_class(class_id, &names, &n);
	for (int i = 0; i < n; i++)
		count += !strcmp(names[i], name);
	free(names);
	return count;
}

TEST(aliases_work_on_an_unknown_cpu_unless_it_lacks_them)
{
	be_intel(251);
	machine.out_core_types[0].missing_events = 1 << 4;
	ASSERT_EQ(0, error_of("branches"));
	EXPECT_EQ(0xc4, event.config[0].select);
	EXPECT_EQ(EOPNOTSUPP, error_of("llc-misses"));
	EXPECT_EQ(EOPNOTSUPP, error_of("L1-dcache-loads"));
	EXPECT_EQ(PMC_CPU_GENERIC, libpmc_cputype(&machine));
}

TEST(without_a_pmu_the_reason_is_the_cause)
{
	machine.out_reason = PMC_REASON_HYPERVISOR;
	EXPECT_EQ(EOPNOTSUPP, error_of("cycles"));
	EXPECT_NE(NULL, strstr(pmc_error(), pmc_explain(PMC_REASON_HYPERVISOR)));
	EXPECT_EQ(ENODEV, error_of("r00c0"));
	EXPECT_EQ(0, error_of("task-clock"));
}

TEST(hybrid_events_go_to_the_cores_that_have_them)
{
	be_intel(0x97);
	machine.out_ncore_types = 2;
	machine.out_core_types[0].id = 0x40 << 24;
	machine.out_core_types[1] = (struct pmc_core_type){ .id = 0x20 << 24, .rows = 0x7003f };
	ASSERT_EQ(0, error_of("instructions"));
	EXPECT_EQ(0, event.core_types);
	ASSERT_EQ(0, error_of("cpu_atom/event=0xc4/"));
	EXPECT_EQ(2, event.core_types);
	ASSERT_EQ(0, error_of("L1-dcache-load-misses"));
	EXPECT_EQ(1, event.core_types);
	ASSERT_EQ(0, error_of("LLC-loads"));
	EXPECT_EQ(3, event.core_types);
	EXPECT_EQ(0x012a, event.config[0].select);
	EXPECT_EQ(0x01b7, event.config[1].select);
}

TEST(df_codes_have_twelve_bits_before_zen)
{
	machine = (struct pmc_op_getcpuinfo){
		.out_vendor = PMC_VENDOR_AMD,
		.out_family = 0x15,
		.out_flags = PMC_INFO_DF,
		.out_ncore_types = 1,
	};
	EXPECT_EQ(0, error_of("amd_df/event=0xfff/"));
	EXPECT_EQ(EINVAL, error_of("amd_df/event=0x1000/"));
	machine.out_family = 0x17;
	EXPECT_EQ(0, error_of("amd_df/event=0x1000/"));
}

TEST(a_file_gives_counter_constraints)
{
	be_intel(251);
	ASSERT_EQ(0, pmc_use_event_file("selftests/events/perfmon.json"));
	ASSERT_EQ(0, error_of("demo.stalls"));
	EXPECT_EQ(PMC_ROW_GENERAL(2), event.config[0].rows);
	EXPECT_STREQ("DEMO.STALLS", pmc_name_of_event(event.tag));
	ASSERT_EQ(0, error_of("demo.offcore"));
	EXPECT_EQ(0, event.config[0].rows);
	ASSERT_EQ(0, pmc_use_event_file(NULL));
	EXPECT_EQ(EINVAL, error_of("demo.stalls"));
}

TEST(freebsd_lookups)
{
	be_intel(0x2c);
	machine.out_classes[machine.out_nclass++].pm_class = PMC_CLASS_UCP;
	EXPECT_STREQ("INTEL_WESTMERE", pmc_name_of_cputype(libpmc_cputype(&machine)));
	EXPECT_STREQ("UCP", pmc_name_of_class(PMC_CLASS_UCP));
	EXPECT_STREQ("DOMWIDE", pmc_name_of_capability(PMC_CAP_DOMWIDE));
	EXPECT_STREQ("THREAD", pmc_name_of_disposition(PMC_DISP_THREAD));
	EXPECT_STREQ("TC", pmc_name_of_mode(PMC_MODE_TC));
	EXPECT_STREQ("RUNNING", pmc_name_of_state(PMC_STATE_RUNNING));
	EXPECT_EQ(NULL, pmc_name_of_capability(PMC_CAP_READ | PMC_CAP_WRITE));
	EXPECT_EQ(1, count_name(PMC_CLASS_IAP, "UOPS_ISSUED.ANY"));
	EXPECT_EQ(1, count_name(PMC_CLASS_IAF, "INSTR_RETIRED.ANY"));
	EXPECT_EQ(1, count_name(PMC_CLASS_UCF, "uclock"));
	EXPECT_EQ(1, count_name(PMC_CLASS_UCP, "UNC_DRAM_OPEN.CH0"));
	EXPECT_EQ(0, count_name(PMC_CLASS_IAP, "UNC_DRAM_OPEN.CH0"));
	ASSERT_EQ(0, error_of("uops-issued-any:u"));
	EXPECT_STREQ("UOPS_ISSUED.ANY", pmc_name_of_event(event.tag));
}

TEST(groups_are_numbered_across_lists)
{
	struct pmc_spec *specs = NULL;
	int n = 0;

	ASSERT_EQ(0, pmc_split_specs("{a,b}:u,cpu/event=1,name='x,y'/", &specs, &n));
	ASSERT_EQ(0, pmc_split_specs("{d,usr}", &specs, &n));
	ASSERT_EQ(-1, pmc_split_specs("e,{f", &specs, &n));
	ASSERT_EQ(4, n);
	EXPECT_TRUE(specs[0].group && specs[0].group == specs[1].group && !specs[2].group);
	EXPECT_TRUE(specs[3].group && specs[3].group != specs[0].group);
	EXPECT_STREQ("b", specs[1].name);
	EXPECT_STREQ("x,y", specs[2].name);
	EXPECT_STREQ("d,usr", specs[3].name);
	pmc_free_specs(specs, n);
}

/* Returns non-NULL if every answer was right. Two models make libpfm4 switch tables. */
static void *encode_often(void *token)
{
	struct pmc_event_config a, b;

	for (int i = 0; i < 50; i++) {
		if (pmc_encode("l2_rqsts.miss", "skl", &a) || a.config[0].select != 0x3f24 ||
		    pmc_encode("l2_rqsts.miss", "wsm", &b) || b.config[0].select != 0xaa24)
			return NULL;
	}
	return token;
}

TEST(threads_and_forks_share_libpfm4)
{
	pthread_t threads[4];
	void *result;
	int status;

	for (int i = 0; i < 4; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, encode_often, threads));
	for (int i = 0; i < 4; i++) {
		if (!fork())
			_exit(!encode_often(threads));
		wait(&status);
		EXPECT_EQ(0, status);
	}
	for (int i = 0; i < 4; i++) {
		pthread_join(threads[i], &result);
		EXPECT_NE(NULL, result);
	}
}

TEST_HARNESS_MAIN
