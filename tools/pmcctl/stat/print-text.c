// SPDX-License-Identifier: GPL-2.0-only
/* Numbers, alignment and colour, for people. */
#include <string.h>
#include <unistd.h>

#include "print.h"

#define NAME_WIDTH 25

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

/* Loading a locale costs a good part of a short run, and C.UTF-8 has C's numbers. */
static bool has_own_numbers(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_NUMERIC", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *name = getenv(variables[i]);

		if (name && *name)
			return name[0] != 'C' || (name[1] && name[1] != '.');
	}
	return false;
}

void text_prepare(struct printer *printer)
{
	if (has_own_numbers())
		printer->numbers = newlocale(LC_NUMERIC_MASK, "", NULL);
	printer->colours = !is_set("NO_COLOR") && strcmp(getenv("TERM") ?: "", "dumb") != 0 &&
			   isatty(fileno(printer->out));
}

const char *format_number(const struct printer *printer, char text[NUMBER_SIZE], long double value,
			  int decimals)
{
	/* Zero leaves the locale as it is. */
	locale_t before = uselocale(printer->numbers);

	if (value > 1e30 || value < -1e30)
		snprintf(text, NUMBER_SIZE, "%Lg", value);
	else
		snprintf(text, NUMBER_SIZE, printer->options->no_grouping ? "%.*Lf" : "%'.*Lf",
			 decimals, value);
	uselocale(before);
	return text;
}

const char *format_cell(const struct printer *printer, char text[NUMBER_SIZE],
			const struct event *event, const struct cell *cell)
{
	return missing_value(event, cell) ?:
		       format_number(printer, text, shown_value(event, cell->value.mean),
				     event->is_time ? 2 : 0);
}

enum colour colour_of_cell(const struct cell *cell)
{
	if (!cell->value.n)
		return COLOUR_FAINT;
	return cell_is_estimate(cell) ? COLOUR_DOUBTFUL : COLOUR_BOLD;
}

/* Some locales group digits with a space of three bytes. */
int text_width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

int name_width(const struct events *events)
{
	int width = NAME_WIDTH;

	for_each_event(event, events)
		if (text_width(event->label) > width)
			width = text_width(event->label);
	return width;
}

void put_aligned(const struct printer *printer, const char *text, int width, enum colour colour)
{
	static const char *const codes[] = {
		[COLOUR_BOLD] = "1",	  [COLOUR_FAINT] = "2", [COLOUR_GOOD] = "32",
		[COLOUR_DOUBTFUL] = "33", [COLOUR_BAD] = "31",
	};
	int padding = abs(width) - text_width(text);
	bool coloured = colour && printer->colours;
	FILE *out = printer->out;

	if (width > 0 && padding > 0)
		fprintf(out, "%*s", padding, "");
	if (coloured)
		fprintf(out, "\033[%sm", codes[colour]);
	put_text(text, out);
	if (coloured)
		fputs("\033[m", out);
	if (width < 0 && padding > 0)
		fprintf(out, "%*s", padding, "");
}

void put_number(const struct printer *printer, long double value, int width, int decimals)
{
	char text[NUMBER_SIZE];

	put_aligned(printer, format_number(printer, text, value, decimals), width, COLOUR_NONE);
}

void put_change(const struct printer *printer, double percent, int width, enum colour colour)
{
	char number[NUMBER_SIZE], text[NUMBER_SIZE + 2];

	snprintf(text, sizeof(text), "%s%s%%", percent > 0 ? "+" : "",
		 format_number(printer, number, percent, 3));
	put_aligned(printer, text, width, colour);
}
