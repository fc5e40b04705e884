// SPDX-License-Identifier: MIT
/* Counts the instructions of a loop with raw ioctls. It needs no library. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include <linux/pmc.h>

#define ROUNDS		     1000000
#define RETIRED_INSTRUCTIONS 0xc0 /* on Intel and on AMD */

static int device;

static void call(enum pmc_ops op, void *argument)
{
	if (ioctl(device, PMC_IOC(op), argument))
		err(1, "op %d", op);
}

static enum pmc_class core_class(void)
{
	struct pmc_op_getcpuinfo info = { .size = sizeof(info) };

	call(PMC_OP_GETCPUINFO, &info);
	return info.out_vendor == PMC_VENDOR_AMD ? PMC_CLASS_K8 : PMC_CLASS_IAP;
}

static uint32_t allocate(uint64_t select)
{
	struct pmc_event_config event = { .class_id = core_class(), .config[0].select = select };
	struct pmc_op_pmcallocate op = {
		.size = sizeof(op),
		.mode = PMC_MODE_TC,
		.cpu = PMC_CPU_ANY,
		.nevents = 1,
		.event_size = sizeof(event),
		.events = (uintptr_t)&event,
	};

	call(PMC_OP_PMCALLOCATE, &op);
	return event.out_id;
}

int main(void)
{
	struct pmc_op_pmcrw count = { .size = sizeof(count), .flags = PMC_F_OLDVALUE };
	struct pmc_op_simple pmc = { .size = sizeof(pmc) };
	unsigned int rounds = ROUNDS;

	device = open(PMC_DEVICE, O_RDWR | O_CLOEXEC);
	if (device < 0)
		err(1, PMC_DEVICE);
	pmc.id = allocate(RETIRED_INSTRUCTIONS | PMC_SELECT_USR);

	/* A PMC that is started without a target counts the caller. */
	call(PMC_OP_PMCSTART, &pmc);
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds));
	call(PMC_OP_PMCSTOP, &pmc);

	count.id = pmc.id;
	call(PMC_OP_PMCRW, &count);
	printf("%llu instructions\n", count.value);

	/* Closing the device, as exit does, frees the PMC. */
	return 0;
}
