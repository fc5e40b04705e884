// SPDX-License-Identifier: MIT
/* Each thread's last failure, in words. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

static __thread char message[2048];

const char *pmc_error(void)
{
	return message;
}

int libpmc_fail(int error, const char *format, ...)
{
	char text[sizeof(message)];
	va_list args;

	/* Not in place, so that a caller can wrap the message so far. */
	va_start(args, format);
	errno = error;
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, strlen(text) + 1);
	errno = error;
	return -1;
}

const char *pmc_explain(uint32_t reason)
{
	static const char *const sentences[] = {
		[PMC_REASON_PERF_EVENT] =
			"perf_event holds the PMU; stop the perf, rr or virtual machine that uses it (`pmcctl info` names it)",
		[PMC_REASON_WATCHDOG] =
			"the NMI watchdog or perf_event holds the PMU; set the module parameter pause_watchdog=1, or sysctl kernel.nmi_watchdog=0",
		[PMC_REASON_FIRMWARE] =
			"firmware holds the counters needed; turn its power or performance monitoring off in the machine's setup",
		[PMC_REASON_NO_LOCKOUT] =
			"this kernel's perf_event cannot be kept off the PMU, or KVM has enable_mediated_pmu=1, so counts could be wrong; use perf on this machine",
		[PMC_REASON_UNCORE_DRIVER] =
			"the kernel's uncore driver is using these counters; stop the perf that counts uncore events",
		[PMC_REASON_HYPERVISOR] =
			"this virtual machine has no PMU, so only tsc and the software events work; enable one in the hypervisor (QEMU: -cpu host) or use bare metal",
		[PMC_REASON_NO_PMU] =
			"this CPU announces no PMU that pmc can drive, so only tsc and the software events work; in a virtual machine, enable one in the hypervisor",
		[PMC_REASON_BROKEN_PMU] =
			"the PMU's registers do not work, so only tsc and the software events do; in a virtual machine, enable the PMU in the hypervisor",
		[PMC_REASON_OTHER_PMCS] =
			"other PMCs hold the counters needed; count fewer events, or let them take turns (`pmcctl info` shows the holders)",
		[PMC_REASON_EXTRA_REGISTER] =
			"the CPU has too few extra registers for that many different offcore or front-end masks; count fewer at once",
		[PMC_REASON_SELECT] =
			"it sets a bit that this CPU reserves; check the event's code",
		[PMC_REASON_EXTRA] =
			"this CPU cannot take that extra register value for the event; check the mask",
		[PMC_REASON_ROWS] = "none of the counters allowed can count it; allow more",
		[PMC_REASON_KERNEL_MODE] =
			"counting kernel mode needs CAP_PERFMON; count user mode (:u), or run as root",
		[PMC_REASON_OTHER_CPUS] =
			"it sees other logical CPUs, which needs CAP_PERFMON; run as root",
		[PMC_REASON_SYSTEM_MODE] =
			"system-wide counting needs CAP_PERFMON; run as root, or set the module parameter unprivileged_syspmcs=1",
		[PMC_REASON_TARGET] =
			"it is not yours to inspect, or is a kernel thread; run as its user, or with CAP_PERFMON",
		[PMC_REASON_OTHERS_MEMORY] =
			"copying every task's registers and stack needs CAP_PERFMON; run as root",
	};

	if (reason >= ARRAY_SIZE(sentences) || !sentences[reason])
		return "the driver gave no reason";
	return sentences[reason];
}
