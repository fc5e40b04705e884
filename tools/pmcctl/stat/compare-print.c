// SPDX-License-Identifier: GPL-2.0-only
/* What a comparison has found. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "compare.h"
#include "lazy.h"

#define COUNT_WIDTH  18
#define SMALL_COUNT  100 /* rounding its mean would belie the change */
#define CHANGE_WIDTH 11

enum { CHANGE, LOW, HIGH, BOUNDS };

/**
 * struct finding - on one event
 * @means: of A and B
 * @event: which
 * @percents: the change and its interval, as shares of A; not finite if there are none
 * @verdict: in words
 * @colour: of those
 * @known: whether there are counts to compare
 */
struct finding {
	long double means[SIDES];
	const struct event *event;
	double percents[BOUNDS];
	const char *verdict;
	enum colour colour;
	bool known;
};

/* A paired t interval. With Bonferroni's correction, more events give no more false alarms. */
static double margin_of(const struct comparison *comparison, const struct series *difference)
{
	double risk = 1 - comparison->confidence / 100;
	int tested = 0;

	for (int i = 0; i < comparison->means->events->n; i++)
		tested += comparison->differences[i].n > 1;
	return GSL(gsl_cdf_tdist_Qinv)(risk / 2 / tested, difference->n - 1) *
	       series_error(difference);
}

static struct finding find(const struct comparison *comparison, const struct event *event)
{
	int column = event - comparison->means->events->items;
	const struct series *difference = &comparison->differences[column];
	struct finding finding = { .event = event, .percents = { NAN, NAN, NAN } };
	double bounds[BOUNDS], margin;

	if (difference->n < 2) {
		finding.verdict = event->source == SOURCE_NONE ? NOT_SUPPORTED : NOT_COUNTED;
		finding.colour = COLOUR_FAINT;
		return finding;
	}
	margin = margin_of(comparison, difference);
	bounds[CHANGE] = difference->mean;
	bounds[LOW] = difference->mean - margin;
	bounds[HIGH] = difference->mean + margin;
	for (int side = 0; side < SIDES; side++)
		finding.means[side] = comparison->means[side].rows[0]->cells[column].value.mean;
	for (int i = 0; i < BOUNDS; i++)
		finding.percents[i] = bounds[i] ? 100 * bounds[i] / finding.means[0] : 0;

	finding.known = true;
	finding.verdict = "no difference";
	if (bounds[LOW] > 0 || bounds[HIGH] < 0) {
		finding.verdict = bounds[LOW] > 0 ? "more" : "less";
		finding.colour = bounds[LOW] > 0 ? COLOUR_BAD : COLOUR_GOOD;
	}
	return finding;
}

static void print_csv(const struct printer *printer, const struct finding *finding)
{
	const char *separator = printer->options->separator;
	FILE *out = printer->out;

	put_csv_text(finding->event->label, separator, out);
	fprintf(out, "%s%s%s", separator, unit_of(finding->event), separator);
	for (int side = 0; side < SIDES; side++) {
		if (finding->known)
			fprintf(out, "%.2Lf", shown_value(finding->event, finding->means[side]));
		fputs(separator, out);
	}
	for (int i = 0; i < BOUNDS; i++) {
		if (isfinite(finding->percents[i]))
			fprintf(out, "%f", finding->percents[i]);
		fputs(separator, out);
	}
	fprintf(out, "%s\n", finding->verdict);
}

static void put_json_number(const char *key, long double value, FILE *out)
{
	fprintf(out, isfinite(value) ? "\"%s\" : %Lf, " : "\"%s\" : null, ", key, value);
}

static void print_json(const struct printer *printer, const struct finding *finding)
{
	static const char *const keys[BOUNDS] = { "change", "change-low", "change-high" };
	FILE *out = printer->out;

	fputs("{\"event\" : ", out);
	put_json_text(finding->event->label, out);
	fprintf(out, ", \"unit\" : \"%s\", ", unit_of(finding->event));
	for (int side = 0; side < SIDES; side++)
		put_json_number(side ? "b" : "a",
				finding->known ? shown_value(finding->event, finding->means[side]) :
						 NAN,
				out);
	for (int i = 0; i < BOUNDS; i++)
		put_json_number(keys[i], finding->percents[i], out);
	fprintf(out, "\"verdict\" : \"%s\"}\n", finding->verdict);
}

static void print_for_people(const struct printer *printer, const struct finding *finding)
{
	const struct event *event = finding->event;
	FILE *out = printer->out;

	for (int side = 0; side < SIDES; side++) {
		if (finding->known)
			put_number(printer, shown_value(event, finding->means[side]), COUNT_WIDTH,
				   event->is_time || finding->means[side] < SMALL_COUNT ? 2 : 0);
		else
			fprintf(out, "%*s", COUNT_WIDTH, "");
	}
	fprintf(out, " %-4s ", unit_of(event));
	put_aligned(printer, event->label, -name_width(printer->events), COLOUR_NONE);
	for (int i = 0; i < BOUNDS; i++) {
		if (isfinite(finding->percents[i]))
			put_change(printer, finding->percents[i], CHANGE_WIDTH,
				   i == CHANGE ? finding->colour : COLOUR_FAINT);
		else
			fprintf(out, "%*s", CHANGE_WIDTH, "");
	}
	fputs("  ", out);
	put_aligned(printer, finding->verdict, 0, finding->colour);
	fputc('\n', out);
}

static void print_heading(const struct printer *printer, const struct comparison *comparison)
{
	FILE *out = printer->out;

	for (int side = 0; side < SIDES; side++) {
		fprintf(out, "\n %c: ", 'A' + side);
		put_text(comparison->texts[side], out);
	}
	fprintf(out, "\n %d runs of each; the intervals hold together with %g%% confidence\n\n",
		comparison->means->runs, comparison->confidence);
	fprintf(out, "%*s%*s%*s%*s%*s%*s\n", COUNT_WIDTH, "A", COUNT_WIDTH, "B",
		6 + name_width(printer->events), "", CHANGE_WIDTH, "change", CHANGE_WIDTH, "from",
		CHANGE_WIDTH, "to");
}

void print_comparison(struct printer *printer, const struct comparison *comparison)
{
	const struct options *options = printer->options;
	void (*print)(const struct printer *printer,
		      const struct finding *finding) = print_for_people;

	if (options->separator || options->json)
		print = options->json ? print_json : print_csv;
	else
		print_heading(printer, comparison);
	for_each_event(event, printer->events) {
		struct finding finding = find(comparison, event);

		print(printer, &finding);
	}
	if (print == print_for_people)
		fputc('\n', printer->out);
	printer_flush(printer);
}
