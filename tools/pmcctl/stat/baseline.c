// SPDX-License-Identifier: GPL-2.0-only
/* The gate: counts against a baseline. Whatever cannot be compared is an error, never a pass. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "baseline.h"

/* The next two are part of the file's format, and the caller frees their results. */
static char *describe_cpu(void)
{
	static const char *const vendors[] = { "other", "Intel", "AMD" };
	struct pmc_op_getcpuinfo machine;

	must(pmc_machine(&machine, sizeof(machine)));
	return format_text("%s family %u model %u",
			   vendors[machine.out_vendor < ARRAY_SIZE(vendors) ? machine.out_vendor :
									      0],
			   machine.out_family, machine.out_model);
}

static char *describe_encoding(const struct event *event)
{
	const struct pmc_event_config *config = &event->config;
	char text[256], *end = text;

	if (event->source == SOURCE_WALL_CLOCK)
		return format_text("wall clock");
	end += sprintf(end, "%s.%u", pmc_name_of_class(config->class_id), config->subclass);
	for (int type = 0; type < PMC_CORE_TYPES_MAX; type++) {
		if (!((config->core_types ?: 1) & 1U << type))
			continue;
		if (config->core_types)
			end += sprintf(end, " type=%d", type);
		end += sprintf(end, " select=0x%llx extra=0x%llx",
			       config->config[type].select & ~RINGS, config->config[type].extra);
	}
	return format_text("%s", text);
}

static const char *describe_rings(const struct event *event)
{
	if (event->rings & PMC_CAP_USER)
		return event->rings & PMC_CAP_SYSTEM ? "user+kernel" : "user";
	return event->rings ? "kernel" : "none";
}

static struct saved_event *find(const struct baseline *baseline, const char *name)
{
	for (int i = 0; i < baseline->n; i++)
		if (!strcmp(baseline->events[i].name, name))
			return &baseline->events[i];
	return NULL;
}

/* `instructions` stands for `instructions:u` too, and the other way round. */
static bool is_same_but_for_rings(const char *a, const char *b)
{
	const char *longer = strlen(a) > strlen(b) ? a : b;
	size_t length = strlen(longer == a ? b : a);

	return !strncmp(a, b, length) && longer[length] == ':' &&
	       !longer[length + 1 + strspn(longer + length + 1, "uk")];
}

static struct saved_event *find_loosely(const struct baseline *baseline, const char *name)
{
	struct saved_event *found = find(baseline, name);

	if (found)
		return found;
	for (int i = 0; i < baseline->n; i++) {
		if (!is_same_but_for_rings(baseline->events[i].name, name))
			continue;
		if (found)
			die("'%s' could be '%s' or '%s' in the baseline; name one", name,
			    found->name, baseline->events[i].name);
		found = &baseline->events[i];
	}
	if (!found)
		die("the baseline '%s' lacks the event '%s'; save it again with that event",
		    baseline->path, name);
	return found;
}

/* An event's name may have commas and equals signs, so a limit ends at its percent sign. */
static void set_limits(const struct baseline *baseline, const char *list)
{
	const char *next = list;

	do {
		size_t length = strcspn(next, "%");
		char *limit = format_text("%.*s", (int)length + 1, next);
		char *equals = strrchr(limit, '=');
		double percent = equals ? parse_percentage(equals + 1) : NAN;

		if (!equals || isnan(percent) || (next[length + 1] && next[length + 1] != ','))
			die("--fail-over takes EVENT=N%%, such as instructions=1.5%%, not '%s'",
			    list);
		*equals = '\0';
		find_loosely(baseline, limit)->limit = percent;
		next += length + 1;
		free(limit);
	} while (*next++);
}

static void adopt_events(struct options *options, const struct baseline *baseline)
{
	options->nspecs = baseline->n;
	options->specs = must_have(calloc(baseline->n, sizeof(*options->specs)));
	for (int i = 0; i < baseline->n; i++)
		options->specs[i] = (struct pmc_spec){ .spec = (char *)baseline->events[i].spec,
						       .name = (char *)baseline->events[i].name };
}

struct baseline *baseline_load(struct options *options)
{
	static struct baseline baseline;

	if (!options->baseline)
		return NULL;
	baseline_read(&baseline, options->baseline);
	for (int i = 0; i < baseline.n; i++)
		if (find(&baseline, baseline.events[i].name) != &baseline.events[i])
			die("%s: it has the event '%s' twice; save it again", baseline.path,
			    baseline.events[i].name);
	for (int i = 0; i < options->limits.n; i++)
		set_limits(&baseline, options->limits.items[i]);
	if (!options->nspecs)
		adopt_events(options, &baseline);
	return &baseline;
}

static void check_equal(const struct baseline *baseline, const char *what, const char *name,
			const char *saved, const char *present)
{
	if (strcmp(saved, present) != 0)
		die("the baseline '%s' has other %s%s: '%s' there, '%s' here; measure both alike",
		    baseline->path, what, name, saved, present);
}

static bool is_counted(const struct baseline *baseline, const struct saved_event *saved,
		       const struct events *events)
{
	for_each_event(event, events)
		if (find_loosely(baseline, event->name) == saved)
			return true;
	return false;
}

static void check_comparable(const struct baseline *baseline, const struct events *events)
{
	for_each_event(event, events) {
		char *encoding = describe_encoding(event);

		check_equal(baseline, "encodings of ", event->name,
			    find_loosely(baseline, event->name)->encoding, encoding);
		free(encoding);
	}
	for (const struct saved_event *s = baseline->events; s < baseline->events + baseline->n;
	     s++)
		if (s->limit >= 0 && !is_counted(baseline, s, events))
			die("--fail-over: '%s' is not being counted; add it to -e", s->name);
}

static void check_event(const struct event *event, const struct events *events)
{
	if (event->source == SOURCE_NONE)
		die("this CPU lacks '%s', so no baseline can have it; choose events with -e",
		    event->name);
	for (const struct event *other = events->items; other < event; other++)
		if (!strcmp(other->name, event->name))
			die("a baseline cannot have '%s' twice", event->name);
}

void baseline_check(const struct baseline *baseline, const struct job *job)
{
	if (baseline) {
		char *cpu = describe_cpu();

		check_equal(baseline, "hardware", "", baseline->cpu, cpu);
		free(cpu);
	}
	if (baseline || job->options->save)
		for_each_event(event, &job->events)
			check_event(event, &job->events);
	if (baseline)
		check_comparable(baseline, &job->events);
	if (job->options->save)
		baseline_check_writable(job->options->save);
}

static uint64_t exact_count(const struct results *results, const struct event *event)
{
	const struct cell *cell = cell_of(results, results->rows[0], event);

	if (event->partial || cell_is_estimate(cell) || cell->value.n != results->runs)
		die("the count of '%s' is %s, and a baseline takes only exact ones", event->name,
		    event->partial ? "partial" : "missing or an estimate");
	return cell->value.mean + 0.5L;
}

/* Returns whether that is over the limit. */
static bool report_change(struct printer *printer, const struct event *event,
			  const struct saved_event *saved, uint64_t count)
{
	const struct options *options = printer->options;
	double percent = count == saved->count ?
				 0 :
				 (100.0L * count - 100.0L * saved->count) / saved->count;
	bool over = saved->limit >= 0 && percent > saved->limit;

	if (!options->separator && !options->json) {
		put_number(printer, shown_value(event, saved->count), 18, event->is_time ? 2 : 0);
		fprintf(printer->out, " %-4s ", unit_of(event));
		put_aligned(printer, event->label, -name_width(printer->events), COLOUR_NONE);
		put_change(printer, percent, 12, over ? COLOUR_BAD : COLOUR_NONE);
		if (saved->limit >= 0)
			fprintf(printer->out, "  %s the limit of %g%%", over ? "over" : "within",
				saved->limit);
		fputc('\n', printer->out);
	}
	return over;
}

static void complain_of(const struct event *event, const struct saved_event *saved, uint64_t count)
{
	complain("regression: '%s' grew from %" PRIu64 " to %" PRIu64 ", which is over %g%%",
		 event->label, saved->count, count, saved->limit);
}

static bool passes(const struct baseline *baseline, struct job *job, const struct results *results)
{
	struct printer *printer = &job->printer;
	bool for_people = !job->options->separator && !job->options->json, passed = true;

	for_each_event(event, &job->events)
		check_equal(baseline, "rings of ", event->name,
			    find_loosely(baseline, event->name)->rings, describe_rings(event));
	if (for_people)
		fputs(" The baseline, and the change since:\n\n", printer->out);
	for_each_event(event, &job->events) {
		const struct saved_event *saved = find_loosely(baseline, event->name);
		uint64_t count = exact_count(results, event);

		if (!report_change(printer, event, saved, count))
			continue;
		passed = false;
		if (!for_people || printer->out != stderr)
			complain_of(event, saved, count);
	}
	if (for_people)
		fputc('\n', printer->out);
	printer_flush(printer);
	return passed;
}

static void save(const struct job *job, const struct results *results)
{
	struct baseline baseline = { .path = job->options->save, .cpu = describe_cpu() };

	baseline.events = must_have(calloc(job->events.n + 1, sizeof(*baseline.events)));
	for_each_event(event, &job->events)
		baseline.events[baseline.n++] = (struct saved_event){
			.name = event->name,
			.spec = event->spec,
			.encoding = describe_encoding(event),
			.rings = describe_rings(event),
			.count = exact_count(results, event),
		};
	baseline_write(&baseline, job->options->command, results->runs);
	for (int i = 0; i < baseline.n; i++)
		free((char *)baseline.events[i].encoding);
	free((char *)baseline.cpu);
	free(baseline.events);
}

int baseline_conclude(const struct baseline *baseline, struct job *job,
		      const struct results *results)
{
	/* A regression must not become the next baseline. */
	if (baseline && !passes(baseline, job, results))
		return EXIT_REGRESSION;
	if (job->options->save)
		save(job, results);
	return 0;
}
