// SPDX-License-Identifier: GPL-2.0-only
/* A snapshot on the terminal, and the keys that move through it. */
#define NCURSES_WIDECHAR 0 /* or it declares a key_name() of its own */
#include <curses.h>
#include <inttypes.h>
#include <locale.h>
#include <unistd.h>

#include "top.h"

/* Last, as it makes macros of many common words. */
#include <term.h>

/* A page starts with the summary, an empty line and the columns' names. They do not scroll. */
#define HEADING_LINES 3
#define STATUS_LINES  1

void screen_check(void)
{
	int unused;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		die("top needs a terminal; in a script, use `pmcctl record` and `pmcctl report`");
	if (setupterm(NULL, STDOUT_FILENO, &unused) != OK || !cursor_address)
		die("top cannot draw on a terminal of type '%s'; set TERM, as to xterm",
		    getenv("TERM") ?: "");
	del_curterm(cur_term);
}

void screen_open(void)
{
	setlocale(LC_CTYPE, "");
	initscr();
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	curs_set(0);
}

void screen_close(void)
{
	endwin();
}

static int visible_rows(void)
{
	return MAX(LINES - HEADING_LINES - STATUS_LINES, 1);
}

/* From the top down: a long line runs over into the next, until that is drawn. */
static void draw_line(int y, const char *text, chtype look)
{
	if (move(y, 0) == ERR)
		return;
	clrtobot();
	addstr(text);
	mvchgat(y, 0, -1, look, 0, NULL);
}

/* Returns the number of rows. */
static int draw_page(struct screen *screen, char **page)
{
	static const chtype looks[HEADING_LINES] = { A_BOLD, A_NORMAL, A_REVERSE };
	const int nrows = (int)g_strv_length(page) - HEADING_LINES;

	screen->first_row = MAX(MIN(screen->wanted_row, nrows - visible_rows()), 0);
	for (int y = 0; y < HEADING_LINES; y++)
		draw_line(y, page[y], looks[y]);
	for (int i = 0; i <= visible_rows(); i++) {
		const int row = screen->first_row + i;

		draw_line(HEADING_LINES + i, row < nrows ? page[HEADING_LINES + row] : "",
			  A_NORMAL);
	}
	return nrows;
}

void screen_draw(struct screen *screen)
{
	const struct snapshot *snapshot = screen->snapshot;
	const unsigned int npages = snapshot ? snapshot->pages->len : 0;
	GString *status = g_string_new("q quits");

	if (npages) {
		int nrows = draw_page(screen, snapshot->pages->pdata[screen->page % npages]);

		g_string_append_printf(status, " | rows %d-%d of %d",
				       MIN(screen->first_row + 1, nrows),
				       MIN(screen->first_row + visible_rows(), nrows), nrows);
		g_string_append_printf(status, " | so far %" PRIu64 " lost, %" PRIu64 " throttled",
				       snapshot->lost, snapshot->throttles);
	} else {
		draw_line(0, "Waiting for samples", A_BOLD);
	}
	if (npages > 1)
		g_string_append(status, " | Tab: next event");
	draw_line(LINES - 1, status->str, A_REVERSE);
	g_string_free(status, true);
	refresh();
}

/* Drawing brings the result back into range. */
static int row_after(int row, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return row - 1;
	case KEY_DOWN:
	case 'j':
		return row + 1;
	case KEY_PPAGE:
		return row - visible_rows();
	case KEY_NPAGE:
	case ' ':
		return row + visible_rows();
	case KEY_HOME:
	case '\t':
		return 0;
	case KEY_END:
		return INT_MAX / 2;
	default:
		return row;
	}
}

bool screen_read_keys(struct screen *screen)
{
	for (int key = getch(); key != ERR; key = getch()) {
		if (key == 'q')
			return false;
		screen->page += key == '\t';
		screen->wanted_row = row_after(screen->first_row, key);
		screen_draw(screen);
	}
	/* One that has hung up is a terminal no more. */
	return isatty(STDIN_FILENO);
}
