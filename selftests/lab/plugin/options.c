// SPDX-License-Identifier: GPL-2.0-only
/* Builds the machine from the plugin's arguments: model=NAME, then NAME=NUMBER each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

struct machine machine = { .cpus = 1, .sockets = 1, .threads = 1 };

static bool within(u64 value, u64 min, u64 max)
{
	return value >= min && value <= max;
}

static bool set_machine_option(const char *name, u64 value)
{
	if (!strcmp(name, "cpus") && within(value, 1, MAX_CPUS))
		machine.cpus = (int)value;
	else if (!strcmp(name, "sockets") && within(value, 1, machine.cpus))
		machine.sockets = (int)value;
	else if (!strcmp(name, "threads") && within(value, 1, 2))
		machine.threads = (int)value;
	else if (!strcmp(name, "l3") && within(value, 1, machine.cpus) && !(value & (value - 1)))
		machine.cpus_per_l3 = (int)value;
	else if (!strcmp(name, "i386"))
		machine.i386 = value;
	else if (!strcmp(name, "trace"))
		machine.trace = value;
	else if (!strcmp(name, "headroom"))
		machine.headroom = value;
	else if (!strcmp(name, "firmware"))
		machine.firmware = value;
	else
		return false;
	return true;
}

static bool set_model_option(struct model *model, const char *name, u64 value)
{
	/* AMD and hybrid CPUs have no way to report another shape. */
	bool reshapes = !model->amd && model->version && !is_hybrid();

	if (!strcmp(name, "gp") && reshapes && within(value, 1, MAX_GP)) {
		model->core.gp = (int)value;
	} else if (!strcmp(name, "width") && reshapes && within(value, 16, 63)) {
		model->width = (int)value;
	} else if (!strcmp(name, "fixed") && reshapes && model->version >= 4 &&
		   !model->unreported_fixed && value <= 0x7) {
		model->core.fixed = value;
		model->version = MAX(model->version, 5);
	} else if (!strcmp(name, "unreported") && reshapes && within(model->version, 2, 4) &&
		   value <= 3) {
		model->unreported_fixed = (int)value;
	} else if (!strcmp(name, "perfmon") && !model->amd && model->version >= 4 && value == 6) {
		model->version = 6;
	} else if (!strcmp(name, "tfa") && reshapes && model->version >= 4 && value == 1) {
		model->errata |= TSX_TAKES_PMC3;
	} else if (!strcmp(name, "nmi-delay") && value <= INT32_MAX) {
		model->nmi_delay = (int)value;
	} else {
		return false;
	}
	return true;
}

static bool set_option(const char *argument)
{
	const char *equals = strchr(argument, '=');
	char name[16], *end;
	u64 value;

	if (!equals)
		return false;
	snprintf(name, sizeof(name), "%.*s", (int)(equals - argument), argument);
	value = strtoull(equals + 1, &end, 0);
	if (end == equals + 1 || *end)
		return false;
	return set_machine_option(name, value) || set_model_option(&machine.model, name, value);
}

bool parse_options(int argc, char **argv)
{
	const struct model *model = NULL;

	if (argc && g_str_has_prefix(argv[0], "model="))
		model = find_model(argv[0] + strlen("model="));
	if (!model) {
		fprintf(stderr, "pmu: the first argument must be model=NAME, a known CPU\n");
		return false;
	}
	machine.model = *model;
	for (int i = 1; i < argc; i++) {
		if (!set_option(argv[i])) {
			fprintf(stderr, "pmu: %s is no valid option on %s: see docs/lab.md\n",
				argv[i], model->name);
			return false;
		}
	}
	if (!machine.cpus_per_l3)
		machine.cpus_per_l3 = machine.cpus / machine.sockets;
	return true;
}
