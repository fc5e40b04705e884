// SPDX-License-Identifier: GPL-2.0-only
/* Errors, and text that came from outside. */
#include <stdarg.h>
#include <stdlib.h>

#include <pmc.h>

#include "pmcctl.h"

void put_text(const char *text, FILE *out)
{
	for (const unsigned char *p = (const unsigned char *)text; *p; p++) {
		/* UTF-8 spells the C1 controls, CSI among them, as C2 80 to C2 9F. */
		if (p[0] == 0xc2 && p[1] >= 0x80 && p[1] <= 0x9f) {
			fputc('?', out);
			p++;
		} else {
			fputc(*p < ' ' || *p == 0x7f ? '?' : *p, out);
		}
	}
}

void complain(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	/* Whatever went before comes first, and the line goes out in one write. */
	fflush(NULL);
	setvbuf(stderr, NULL, _IOLBF, 0);
	fputs("pmcctl: ", stderr);
	put_text(text, stderr);
	fputc('\n', stderr);
}

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return must_have(length < 0 ? NULL : text);
}

int must(int ret)
{
	if (ret < 0)
		die("%s", pmc_error());
	return ret;
}

void *must_have(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}
