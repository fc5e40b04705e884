/* SPDX-License-Identifier: GPL-2.0-only */
/* What an encoded event, or the id of a type of core, stands for. */
#ifndef PMCCTL_ENCODING_H
#define PMCCTL_ENCODING_H

#include <stdbool.h>

#include <pmc.h>

#define RINGS (PMC_SELECT_USR | PMC_SELECT_OS)

/* In the top byte of CPUID leaf 0x1a. */
#define CORE_TYPE_ATOM 0x20

/* Whether a core's own counters count it. */
static inline bool is_core_event(const struct pmc_event_config *event)
{
	return event->class_id == PMC_CLASS_IAP || event->class_id == PMC_CLASS_IAF ||
	       (event->class_id == PMC_CLASS_K8 && event->subclass == PMC_SUBCLASS_CORE);
}

static inline bool is_e_core(const struct pmc_core_type *type)
{
	return type->id >> 24 == CORE_TYPE_ATOM;
}

#endif
