// SPDX-License-Identifier: GPL-2.0-only
/* Reads /proc/kallsyms, or a copy, once. */
#include <stdlib.h>
#include <string.h>

#include "symbols.h"

/* Several times what a machine of today needs. An emulated one takes seconds. */
#define PATIENCE (G_USEC_PER_SEC / 2)

static GHashTable *symtabs;  /* by owner; NULL until the file has been read */
static GAsyncQueue *arrival; /* brings them from the thread that reads it, if there is one */

static GArray *symtab_of_owner(GHashTable *owners, const char *owner)
{
	GArray *symtab = g_hash_table_lookup(owners, owner);

	if (!symtab) {
		symtab = symtab_new();
		g_hash_table_insert(owners, g_strdup(owner), symtab);
	}
	return symtab;
}

/* Empty at the line's end. For so many short words, sscanf() and strtok() take far longer. */
static const char *take_word(char **line)
{
	char *word = *line, *end;

	while (g_ascii_isspace(*word))
		word++;
	for (end = word; (unsigned char)*end > ' '; end++)
		continue;
	*line = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

/* "ADDRESS TYPE NAME", then "[MODULE]" for a module's. */
static void add_kallsyms_line(GHashTable *owners, char *line)
{
	const char *address = take_word(&line), *name;
	const char type = *take_word(&line);
	struct symbol s = { .limit = UINT64_MAX };

	if (!type || !strchr("TtWw", type))
		return;
	name = take_word(&line);
	s.start = strtoull(address, NULL, 16);
	if (!*name || !s.start)
		return;
	s.end = s.start;
	s.name = g_strdup(name);
	s.rank = type == 'T' ? 2 : type == 't';
	g_array_append_val(symtab_of_owner(owners, take_word(&line)), s);
}

static GHashTable *read_kallsyms(void)
{
	FILE *file = fopen(symbol_options.kallsyms ?: KALLSYMS, "re");
	GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);
	char buffer[1 << 16], *line = NULL;
	size_t size;

	if (!file)
		return owners;
	/* stdio would read procfs a kilobyte at a time. */
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	while (getline(&line, &size, file) > 0)
		add_kallsyms_line(owners, line);
	free(line);
	fclose(file);
	return owners;
}

GArray *kallsyms_of(const char *owner)
{
	if (!symtabs)
		symtabs = read_kallsyms();
	return symtab_of_owner(symtabs, owner);
}

static void *read_in_background(void *queue)
{
	g_async_queue_push(queue, read_kallsyms());
	return NULL;
}

bool kallsyms_is_pending(void)
{
	const bool first = !arrival;

	if (symtabs || !symbol_options.live)
		return false;
	if (first) {
		arrival = g_async_queue_new();
		g_thread_unref(g_thread_new("pmc-kallsyms", read_in_background, arrival));
	}
	symtabs = g_async_queue_timeout_pop(arrival, first ? PATIENCE : 0);
	return !symtabs;
}

void kallsyms_await(void)
{
	if (arrival && !symtabs)
		symtabs = g_async_queue_pop(arrival);
}
