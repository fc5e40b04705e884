// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <muParserDLL.h>
#include <string.h>

#include "lazy.h"
#include "metrics.h"

#define UNDEFINED  "<undefined>"
#define NO_FORMULA "no formula is known for this CPU"

/* Returns the operand's number. */
static int add_operand(struct metric *metric, struct events *events, const char *spec)
{
	int event = events_need(events, spec);

	for (int i = 0; i < metric->noperands; i++)
		if (metric->operands[i].event == event)
			return i;
	if (metric->noperands == METRIC_OPERANDS_MAX)
		die("metric '%s' has over %d events", metric->name, METRIC_OPERANDS_MAX);
	metric->operands[metric->noperands].event = event;
	return metric->noperands++;
}

/* Puts a variable in the place of each {EVENT}. The caller frees the result. */
static char *name_operands(struct metric *metric, struct events *events, const char *formula,
			   bool is_ready)
{
	char *text;
	size_t size;
	FILE *out = must_have(open_memstream(&text, &size));

	for (const char *open; (open = strchr(formula, '{'));) {
		const char *close = strchr(open, '}');
		char *spec;

		if (!close)
			die("metric '%s': a '}' is missing", metric->name);
		spec = must_have(strndup(open + 1, close - open - 1));
		fprintf(out, "%.*s event_%d ", (int)(open - formula), formula,
			add_operand(metric, events, is_ready ? ready_event(spec) : spec));
		formula = close + 1;
	}
	fputs(formula, out);
	fclose(out);
	return must_have(text);
}

/* muParser reads the formula when it first evaluates it. */
static void *compile(const struct metric *metric, const char *text)
{
	void *parser = must_have(MUPARSER(mupCreate)(muBASETYPE_FLOAT));
	int nvalues = 0;

	for (int i = 0; i < metric->noperands; i++) {
		char variable[32];

		sprintf(variable, "event_%d", i);
		MUPARSER(mupDefineVar)(parser, variable, &metric->operands[i].value);
	}
	MUPARSER(mupSetExpr)(parser, text);
	if (!MUPARSER(mupError)(parser))
		MUPARSER(mupEvalMulti)(parser, &nvalues);
	if (nvalues > 1)
		die("metric '%s' has several values; write decimals with a point", metric->name);
	if (!nvalues)
		die("metric '%s': cannot read '%s' (%s); write it like 2*{cycles}/{branches}",
		    metric->name, metric->description, MUPARSER(mupGetErrorMsg)(parser));
	return parser;
}

static const struct event *missing_event(const struct metric *metric, const struct events *events)
{
	for (int i = 0; i < metric->noperands; i++)
		if (events->items[metric->operands[i].event].source == SOURCE_NONE)
			return &events->items[metric->operands[i].event];
	return NULL;
}

static void define(struct metric *metric, struct events *events, const char *formula, bool is_ready)
{
	const struct event *missing;
	int nevents = events->n;
	char *text;

	metric->operands = must_have(calloc(METRIC_OPERANDS_MAX, sizeof(*metric->operands)));
	text = name_operands(metric, events, formula, is_ready);
	metric->parser = compile(metric, text);
	free(text);

	missing = missing_event(metric, events);
	if (!missing)
		return;
	metric->description = format_text("this CPU lacks the event %s", missing->name);
	MUPARSER(mupRelease)(metric->parser);
	metric->parser = NULL;
	/* Its other events would only take up counters. */
	events->n = nevents;
}

static struct metric *find(const struct metrics *metrics, const char *name)
{
	for_each_metric(metric, metrics)
		if (!strcmp(metric->name, name))
			return metric;
	return NULL;
}

static struct metric *add(struct metrics *metrics, const char *name, const char *description)
{
	metrics->items =
		must_have(reallocarray(metrics->items, metrics->n + 1, sizeof(struct metric)));
	metrics->items[metrics->n] = (struct metric){ .name = name, .description = description };
	return &metrics->items[metrics->n++];
}

static void add_ready(struct metrics *metrics, struct events *events,
		      const struct ready_metric *ready)
{
	char *formula = ready_formula(ready);
	struct metric *metric = add(metrics, ready->name,
				    formula ? ready->description : NO_FORMULA);

	metric->is_percentage = !strncmp(ready->formula, "100 *", strlen("100 *"));
	if (formula)
		define(metric, events, formula, true);
	free(formula);
}

static void add_named(struct metrics *metrics, struct events *events, const char *name)
{
	bool known = false;

	for (const struct ready_metric *ready = ready_metrics; ready->name; ready++) {
		if (strcasecmp(name, ready->group) != 0 && strcasecmp(name, ready->name) != 0)
			continue;
		known = true;
		if (!find(metrics, ready->name))
			add_ready(metrics, events, ready);
	}
	if (!known)
		die("unknown metric '%s'; `pmcctl stat -M list` shows the ready ones", name);
}

static void add_own(struct metrics *metrics, struct events *events, const char *definition)
{
	const char *formula = definition + strcspn(definition, "={");
	size_t length = formula - definition;
	char *name;

	while (length && definition[length - 1] == ' ')
		length--;
	if (!length || *formula++ != '=')
		die("--metric takes NAME=FORMULA, such as 'ipc={instructions}/{cycles}', not '%s'",
		    definition);
	name = must_have(strndup(definition, length));
	if (find(metrics, name))
		die("there are two metrics named '%s'; rename one", name);
	define(add(metrics, name, formula), events, formula, false);
}

void metrics_choose(struct metrics *metrics, struct events *events, const struct options *options)
{
	*metrics = (struct metrics){};
	for (int i = 0; i < options->ready_metrics.n; i++) {
		char *list = must_have(strdup(options->ready_metrics.items[i])), *rest = list;

		while (rest)
			add_named(metrics, events, strsep(&rest, ","));
		free(list);
	}
	for (int i = 0; i < options->own_metrics.n; i++)
		add_own(metrics, events, options->own_metrics.items[i]);
}

static void load_operand(struct operand *operand, const struct results *results,
			 const struct row *row, struct figure *figure)
{
	const struct cell *cell = &row->cells[operand->event];

	/* It is the same for every CPU and task, but a region has a time of its own. */
	if (results->events->items[operand->event].source == SOURCE_WALL_CLOCK && !row->calls) {
		operand->value = results->elapsed.mean * NSEC_PER_SEC;
		return;
	}
	operand->value = cell->value.mean;
	figure->is_estimate |= cell_is_estimate(cell);
	if (!cell->value.n)
		figure->missing = NOT_COUNTED;
}

struct figure metric_value(const struct metric *metric, const struct results *results,
			   const struct row *row)
{
	struct figure figure = {
		.unit = metric->name,
		.decimals = metric->is_percentage ? 2 : 3,
		.is_percentage = metric->is_percentage,
	};

	if (!metric->parser) {
		figure.missing = NOT_SUPPORTED;
		return figure;
	}
	for (int i = 0; i < metric->noperands; i++)
		load_operand(&metric->operands[i], results, row, &figure);
	figure.value = MUPARSER(mupEval)(metric->parser);
	if (!figure.missing && !isfinite(figure.value))
		figure.missing = UNDEFINED;
	/* So that a small value keeps three digits. */
	for (double size = fabs(figure.value);
	     size > 0 && size < 0.1 && !metric->is_percentage && figure.decimals < 12; size *= 10)
		figure.decimals++;
	return figure;
}

void metrics_list(FILE *out)
{
	struct metrics metrics = {};
	struct events events = {};

	for (const struct ready_metric *ready = ready_metrics; ready->name; ready++) {
		const struct metric *metric;

		/* Names are of use, as for completion, even without the driver. */
		if (pmc_init()) {
			fprintf(out, "%-10s %-22s %s\n", ready->group, ready->name,
				ready->description);
			continue;
		}
		add_ready(&metrics, &events, ready);
		metric = &metrics.items[metrics.n - 1];
		fprintf(out, "%-10s %-22s %s%s\n", ready->group, ready->name,
			metric->parser ? "" : NOT_SUPPORTED " ", metric->description);
	}
}
