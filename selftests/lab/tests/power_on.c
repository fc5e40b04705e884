// SPDX-License-Identifier: GPL-2.0-only
/*
 * The options that set the state at power-on, after the boot and after a suspend. Runs from
 * RAM, with firmware=0x2, headroom=N and no watchdog.
 */
#include <stdlib.h>

#include "../truth.h"
#include "support/hardware.h"

static void test_state(void)
{
	uint64_t headroom = plugin_option("headroom", 0), before;

	/* Linux's probe for a PMU writes to a counter of the boot CPU. */
	move_to(last_cpu());
	check("a counter starts near its end", rdmsr(counter_msr(0)) == BIT(pmu.width) - headroom);
	check("the firmware's counter is on", rdmsr(select_msr(1)) & SELECT_ENABLE);
	check("and no other", !rdmsr(select_msr(0)));
	before = rdmsr(counter_msr(1));
	spin();
	check("it counts cycles", rdmsr(counter_msr(1)) - before >= lab_cycles(SPIN));
}

int main(void)
{
	begin_tests();
	test_state();
	count_spin(0, 0xc0);
	stop_counter(1);
	check("the guest suspends and wakes", !system("rtcwake -m mem -s 2"));
	test_state();
	end_tests();
}
