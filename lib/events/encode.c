// SPDX-License-Identifier: MIT
/* Translates a spec: picks the units, finds the name on each type of core, and qualifies it. */
#include "events.h"

static const struct {
	enum pmc_class class_id;
	enum pmc_subclass subclass;
} units[UNIT_COUNT] = {
	[UNIT_IAP] = { PMC_CLASS_IAP, PMC_SUBCLASS_CORE },
	[UNIT_IAF] = { PMC_CLASS_IAF, PMC_SUBCLASS_CORE },
	[UNIT_K8] = { PMC_CLASS_K8, PMC_SUBCLASS_CORE },
	[UNIT_UCF] = { PMC_CLASS_UCF, PMC_SUBCLASS_CORE },
	[UNIT_UCP] = { PMC_CLASS_UCP, PMC_SUBCLASS_CORE },
	[UNIT_L3] = { PMC_CLASS_K8, PMC_SUBCLASS_L3 },
	[UNIT_DF] = { PMC_CLASS_K8, PMC_SUBCLASS_DF },
	[UNIT_TSC] = { PMC_CLASS_TSC, PMC_SUBCLASS_CORE },
	[UNIT_SOFT] = { PMC_CLASS_SOFT, PMC_SUBCLASS_CORE },
};

/* A word in front of the name that says where to look for it. */
struct scope {
	const char *name;
	unsigned int units;
	unsigned int core_type; /* a CORE_TYPE_*, or zero for all */
};

static const struct scope perf_pmus[] = {
	{ "cpu", BIT(UNIT_IAP) | BIT(UNIT_K8), 0 },
	{ "cpu_core", BIT(UNIT_IAP), CORE_TYPE_CORE },
	{ "cpu_atom", BIT(UNIT_IAP), CORE_TYPE_ATOM },
	{ "uncore", BIT(UNIT_UCP) | BIT(UNIT_UCF), 0 },
	{ "amd_l3", BIT(UNIT_L3), 0 },
	{ "amd_df", BIT(UNIT_DF), 0 },
	{ "msr", BIT(UNIT_TSC), 0 },
	{ 0 },
};

static const struct scope hwpmc_classes[] = {
	{ "iap", BIT(UNIT_IAP), 0 },
	{ "iaf", BIT(UNIT_IAF), 0 },
	{ "k8", BIT(UNIT_K8) | BIT(UNIT_L3) | BIT(UNIT_DF), 0 },
	{ "ucf", BIT(UNIT_UCF), 0 },
	{ "ucp", BIT(UNIT_UCP), 0 },
	{ "tsc", BIT(UNIT_TSC), 0 },
	{ "soft", BIT(UNIT_SOFT), 0 },
	{ 0 },
};

void libpmc_class_of(enum unit unit, uint32_t *class_id, uint32_t *subclass)
{
	*class_id = units[unit].class_id;
	*subclass = units[unit].subclass;
}

/* A hash (FNV-1a), so that processes agree on it whichever tables they have loaded. */
uint32_t libpmc_tag(const char *name)
{
	uint32_t hash = 2166136261U;

	while (*name)
		hash = (hash ^ (unsigned char)fold(*name++)) * 16777619U;
	return hash % PMC_EV_LAST + 1;
}

static const struct scope *find_perf_pmu(struct word name)
{
	for (const struct scope *scope = perf_pmus; scope->name; scope++) {
		if (word_is(name, scope->name))
			return scope;
	}
	return NULL;
}

bool libpmc_is_perf_pmu(struct word name)
{
	return find_perf_pmu(name);
}

/* Takes hwpmc's "class-" off the front of the name. */
static const struct scope *take_class(struct spec *spec)
{
	const char *hyphen = memchr(spec->name.text, '-', spec->name.length);
	struct word prefix = word_between(spec->name.text, hyphen ? hyphen : spec->name.text);

	if (prefix.length < 2 || prefix.length > 4 || prefix.length + 1 == spec->name.length)
		return NULL;
	for (const struct scope *scope = hwpmc_classes; scope->name; scope++) {
		if (!word_is(prefix, scope->name))
			continue;
		spec->name = word_after(spec->name, prefix.length + 1);
		spec->path = word_after(spec->path, prefix.length + 1);
		return scope;
	}
	return NULL;
}

static unsigned int all_core_types(const struct target *target)
{
	unsigned int n = target->machine->out_ncore_types;

	return BIT(n ? n : 1) - 1;
}

static int narrow(const struct spec *spec, const struct scope *scope, struct target *target,
		  unsigned int *core_types)
{
	const struct pmc_op_getcpuinfo *machine = target->machine;

	/* `--cpu wsm_unc` only says where to look when the spec does not. */
	target->units = scope->units & libpmc_units_present(target);
	for (unsigned int t = 0; scope->core_type && t < machine->out_ncore_types; t++) {
		if (machine->out_core_types[t].id >> 24 != scope->core_type)
			*core_types &= ~BIT(t);
	}
	if (target->units && *core_types)
		return 0;
	if (!machine->out_ncore_types)
		return libpmc_refuse(spec, ENODEV, "%s", pmc_explain(machine->out_reason));
	return libpmc_refuse(spec, EINVAL,
			     "this CPU has no '%s' counters; `pmcctl info` shows its own",
			     scope->name);
}

/* libpfm4's "skl::" must name one of this CPU's own tables. */
static int narrow_to_table(const struct spec *spec, struct target *target, unsigned int *core_types)
{
	struct target probe = *target;
	unsigned int matches = 0;

	for (; BIT(probe.core_type) <= *core_types; probe.core_type++) {
		const struct model *model = libpmc_model(&probe);

		if (model->uncore && word_is(spec->pmu, model->uncore)) {
			target->units = UNITS_UNCORE;
			return 0;
		}
		if (word_is(spec->pmu, model->name) ||
		    (!is_amd(target) && word_is(spec->pmu, "ix86arch")))
			matches |= BIT(probe.core_type);
	}
	target->units = BIT(core_unit(target));
	*core_types = matches;
	if (matches)
		return 0;
	return libpmc_refuse(spec, EINVAL, "'%.*s' is not this CPU, which is '%s'; drop the prefix",
			     spec->pmu.length, spec->pmu.text, libpmc_model(target)->name);
}

static int apply_prefixes(struct spec *spec, struct target *target, unsigned int *core_types)
{
	const struct scope *scope = spec->pmu.text ? find_perf_pmu(spec->pmu) : take_class(spec);

	if (scope)
		return narrow(spec, scope, target, core_types);
	return spec->pmu.text ? narrow_to_table(spec, target, core_types) : 0;
}

/* An event that is given by its code: r00c0, or cpu/event=0xc0/. */
static int find_raw(const struct spec *spec, const struct target *target, struct event *event)
{
	unsigned int candidates = target->units & ~(BIT(UNIT_TSC) | BIT(UNIT_SOFT) | BIT(UNIT_UCF));
	uint64_t code = 0;

	if (spec->name.length && (lower(spec->name.text[0]) != 'r' ||
				  !libpmc_parse_number(word_after(spec->name, 1), 16, &code)))
		return NOT_FOUND;
	candidates &= libpmc_units_present(target);
	if (!candidates && !target->machine->out_ncore_types)
		return libpmc_refuse(spec, ENODEV, "%s", pmc_explain(target->machine->out_reason));
	if (!candidates)
		return libpmc_refuse(spec, EINVAL, "this class has no event codes; use a name");
	event->unit = __builtin_ctz(candidates);
	libpmc_set_raw(event, code);
	return 0;
}

static int move_to_fixed(const struct spec *spec, const struct target *target, struct event *event)
{
	uint64_t code = event->config.select & ~(SELECT_RINGS | PMC_SELECT_ANYTHREAD);
	uint64_t counter = code == 0x003c;

	if (code != 0x00c0 && code != 0x003c)
		counter = code & ~PMC_SELECT_UMASK ? UINT64_MAX : (code >> 8) - 1;
	if (counter >= 32 - PMC_ROW_FIXED_SHIFT ||
	    !(core_type_of(target)->rows & PMC_ROW_FIXED(counter)))
		return libpmc_refuse(spec, EINVAL, "no fixed counter counts it; drop 'iaf-'");
	event->unit = UNIT_IAF;
	event->config.rows = 0;
	return 0;
}

static int check_in_tx(const struct spec *spec, const struct event *event)
{
	if (event->unit != UNIT_IAP || !(event->config.select & SELECT_IN_TX))
		return 0;
	if (event->config.select & PMC_SELECT_ANYTHREAD)
		return libpmc_refuse(spec, EINVAL,
				     "'in_tx' does not work with 'anythread'; drop one");
	if (is_fixed_only(event))
		return libpmc_refuse(spec, EINVAL, "its fixed counter lacks 'in_tx'; drop that");
	return 0;
}

static int finish(const struct spec *spec, const struct target *target, struct event *event)
{
	if (!spec->name.length && !(event->settled & PMC_SELECT_EVENT))
		return libpmc_refuse(spec, EINVAL, "it needs a name or event=NUMBER");
	if (BIT(event->unit) & UNITS_UNCORE && !(BIT(event->unit) & libpmc_units_present(target)))
		return libpmc_refuse(spec, EINVAL,
				     "this CPU lacks its counters; `pmcctl info` shows its own");
	if (event->unit == UNIT_L3)
		libpmc_default_l3(target, event);
	/* perf and libpfm4 give the fixed uncore counter the code 0xff. */
	if (event->unit == UNIT_UCP && event->config.select == 0xff) {
		event->unit = UNIT_UCF;
		event->config = (struct pmc_config){ 0 };
	}
	return check_in_tx(spec, event);
}

static int encode_on_core_type(const struct spec *spec, const struct target *target,
			       struct event *event)
{
	int ret = find_raw(spec, target, event);

	if (ret == NOT_FOUND)
		ret = libpmc_find_generic(spec, target, event);
	if (ret == NOT_FOUND)
		ret = libpmc_find_named(spec, target, event);
	if (ret)
		return ret;
	if (target->units == BIT(UNIT_IAF) && move_to_fixed(spec, target, event))
		return -1;
	if (spec->name.length)
		event->settled |= PMC_SELECT_EVENT;
	if (spec->nterms && libpmc_apply_terms(spec, target, event))
		return -1;
	return finish(spec, target, event);
}

/* Sets @config->core_types to those of @core_types that have the event. */
static int encode_on_each(const struct spec *spec, struct target *target, unsigned int core_types,
			  struct pmc_event_config *config)
{
	int lack = 0;

	for (unsigned int t = 0; BIT(t) <= core_types; t++) {
		struct event event = { 0 };
		int ret;

		target->core_type = t;
		ret = core_types & BIT(t) ? encode_on_core_type(spec, target, &event) : NOT_FOUND;
		if (ret < 0)
			return -1;
		if (ret == LACKING)
			lack = errno;
		if (ret)
			continue;
		libpmc_class_of(event.unit, &config->class_id, &config->subclass);
		config->tag = event.tag;
		config->config[t] = event.config;
		config->core_types |= BIT(t);
	}
	if (config->core_types)
		return 0;
	if (!lack)
		return NOT_FOUND;
	errno = lack;
	return -1;
}

/* One configuration will do where every type of core has the same. */
static void merge_core_types(const struct target *target, struct pmc_event_config *config)
{
	unsigned int n = target->machine->out_ncore_types;

	if (config->core_types != all_core_types(target))
		return;
	for (unsigned int t = 1; t < n; t++) {
		if (memcmp(&config->config[t], &config->config[0], sizeof(config->config[0])) != 0)
			return;
	}
	for (unsigned int t = 1; t < n; t++)
		config->config[t] = (struct pmc_config){ 0 };
	config->core_types = 0;
}

static int encode_spec(struct spec *spec, struct target *target, struct pmc_event_config *config)
{
	unsigned int core_types = all_core_types(target);
	int ret;

	*config = (struct pmc_event_config){ 0 };
	if (apply_prefixes(spec, target, &core_types))
		return -1;
	ret = encode_on_each(spec, target, core_types, config);
	if (ret == NOT_FOUND)
		return libpmc_unknown_event(spec, target);
	if (!ret)
		merge_core_types(target, config);
	return ret;
}

int pmc_encode(const char *spec, const char *model, struct pmc_event_config *event)
{
	struct pmc_op_getcpuinfo imagined;
	struct target target;
	struct spec parsed;

	if (libpmc_parse_spec(spec, &parsed) || libpmc_find_target(model, &imagined, &target))
		return -1;
	return encode_spec(&parsed, &target, event);
}
