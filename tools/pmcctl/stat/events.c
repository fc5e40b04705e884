// SPDX-License-Identifier: GPL-2.0-only
/* From the options to a list of encoded events. */
#include <string.h>
#include <sys/auxv.h>

#include "events.h"

static const char *const essential_defaults[] = {
	"context-switches", "cpu-migrations", "page-faults", "cycles", "instructions",
};

static const char *const optional_defaults[][2] = {
	{ "branches", "branch-misses" },
	{ "cache-references", "cache-misses" },
};

/* What each -d adds, as in perf. */
static const char *const details[][7] = {
	{ "L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "LLC-load-misses" },
	{ "L1-icache-loads", "L1-icache-load-misses", "dTLB-loads", "dTLB-load-misses",
	  "iTLB-loads", "iTLB-load-misses" },
	{ "L1-dcache-prefetches", "L1-dcache-prefetch-misses" },
};

static enum source source_of(const struct pmc_event_config *config)
{
	if (config->class_id == PMC_CLASS_TSC || config->class_id == PMC_CLASS_SOFT)
		return SOURCE_SOFT;
	return is_core_event(config) ? SOURCE_CORE : SOURCE_SHARED;
}

static int first_core_type(const struct pmc_event_config *config)
{
	return config->core_types ? __builtin_ctz(config->core_types) : 0;
}

static bool names_a_ring(const struct pmc_event_config *config)
{
	return config->config[first_core_type(config)].select & RINGS;
}

static bool is_soft(const struct event *event, enum pmc_soft_event code)
{
	return event->config.class_id == PMC_CLASS_SOFT &&
	       (event->config.config[0].select & ~RINGS) == code;
}

static void label_user_only(struct event *event)
{
	event->label = format_text(strchr(event->name, 0)[-1] == '/' ? "%su" : "%s:u", event->name);
}

static void encode(struct event *event, const struct events *events)
{
	struct pmc_event_config *config = &event->config;

	if (pmc_encode(event->spec, NULL, config)) {
		if (errno != EOPNOTSUPP)
			die("%s", pmc_error());
		*config = (struct pmc_event_config){};
		return;
	}
	event->source = source_of(config);
	event->is_time = is_soft(event, PMC_SOFT_TASK_CLOCK);
	if (names_a_ring(config) ||
	    (event->source != SOURCE_CORE && !is_soft(event, PMC_SOFT_PAGE_FAULTS)))
		return;
	for (int type = 0; type < PMC_CORE_TYPES_MAX; type++)
		if ((config->core_types ?: 1) & 1 << type)
			config->config[type].select |= events->default_rings;
	if (events->user_only)
		label_user_only(event);
}

static struct event *add(struct events *events, const char *spec, const char *name)
{
	struct event *event;

	events->items = must_have(reallocarray(events->items, events->n + 1, sizeof(*event)));
	event = &events->items[events->n++];
	*event = (struct event){ .spec = spec, .name = name, .label = name };
	if (!strcmp(spec, DURATION_EVENT))
		event->source = SOURCE_WALL_CLOCK;
	else
		encode(event, events);
	return event;
}

static bool add_generic(struct events *events, const char *name)
{
	return add(events, name, name)->source != SOURCE_NONE;
}

static void add_defaults(struct events *events, const struct options *options)
{
	if (options->with_duration)
		add_generic(events, DURATION_EVENT);
	add_generic(events, options->system_wide ? "cpu-clock" : "task-clock");
	for (size_t i = 0; i < ARRAY_SIZE(essential_defaults); i++)
		add_generic(events, essential_defaults[i]);

	/* -d has cache events of its own, and nothing gives way to those. */
	for (size_t i = 0; i < (options->detail ? 1 : ARRAY_SIZE(optional_defaults)); i++) {
		int before = events->n;

		if (!add_generic(events, optional_defaults[i][0]) ||
		    !add_generic(events, optional_defaults[i][1]))
			events->n = before;
		else if (!options->detail)
			events->noptional += 2;
	}
}

void events_choose(struct events *events, const struct options *options)
{
	*events = (struct events){ .default_rings = options->default_rings };
	if (options->no_events)
		return;
	must(pmc_init());
	/* The command counts its regions itself, and does not get the capabilities of our file. */
	events->user_only = options->rows == ROWS_REGION && !options->default_rings &&
			    getauxval(AT_SECURE);
	if (events->user_only)
		events->default_rings = PMC_SELECT_USR;
	for (const struct pmc_spec *s = options->specs; s < options->specs + options->nspecs; s++)
		add(events, s->spec, s->name)->braces = s->group;
	if (!options->nspecs && !options->ready_metrics.n && !options->own_metrics.n)
		add_defaults(events, options);
	for (int level = 0; level < options->detail && level < (int)ARRAY_SIZE(details); level++)
		for (const char *const *name = details[level]; *name; name++)
			events_need(events, *name);
}

int events_need(struct events *events, const char *spec)
{
	struct pmc_spec *specs = NULL;
	int nspecs = 0;

	for_each_event(event, events)
		if (!strcmp(event->name, spec) || !strcmp(event->spec, spec))
			return event - events->items;
	must(pmc_split_specs(spec, &specs, &nspecs));
	if (nspecs != 1)
		die("'%s' is a list, where one event is needed", spec);
	add(events, specs->spec, specs->name);
	free(specs);
	return events->n - 1;
}

void event_set_rings(struct event *event, uint32_t rings)
{
	if (event->rings == rings)
		return;
	event->rings = rings;
	if (rings == PMC_CAP_USER && !names_a_ring(&event->config))
		label_user_only(event);
}

bool event_is(const struct event *event, const struct pmc_event_config *generic)
{
	const struct pmc_event_config *own = &event->config;
	int type = first_core_type(own);
	const struct pmc_config *other = &generic->config[generic->core_types ? type : 0];

	return event->source == source_of(generic) &&
	       (event->source == SOURCE_CORE || own->class_id == generic->class_id) &&
	       own->core_types == generic->core_types && own->config[type].extra == other->extra &&
	       (own->config[type].select & ~RINGS) == other->select;
}

struct pmc_config event_config(const struct event *event, int core_type)
{
	struct pmc_config config = event->config.config[event->config.core_types ? core_type : 0];

	config.select |= (event->rings & PMC_CAP_USER ? PMC_SELECT_USR : 0) |
			 (event->rings & PMC_CAP_SYSTEM ? PMC_SELECT_OS : 0);
	return config;
}

bool event_is_lopsided(const struct event *event)
{
	struct pmc_op_getcpuinfo machine;

	if (!event->config.core_types)
		return false;
	must(pmc_machine(&machine, sizeof(machine)));
	return __builtin_popcount(event->config.core_types) < (int)machine.out_ncore_types;
}
