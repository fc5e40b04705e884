// SPDX-License-Identifier: GPL-2.0-only
/* /tmp/perf-PID.map, where a JIT compiler lists its code: "START SIZE NAME", in hex. */
#include <signal.h>
#include <string.h>

#include "symbols.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static GSList *loaded;

static bool parse_hex(char **text, uint64_t *value)
{
	char *start = g_strchug(*text);

	*value = g_ascii_strtoull(start, text, 16);
	return g_ascii_isxdigit(*start) && g_ascii_isspace(**text);
}

/* Code is replaced in place, so of two lines for an address the later wins. */
static bool add_line(GArray *symtab, char *line)
{
	struct symbol s = { .rank = symtab->len };
	uint64_t size;

	if (!*g_strstrip(line))
		return true;
	if (!parse_hex(&line, &s.start) || !parse_hex(&line, &size) || strchr(line, '\r'))
		return false;
	if (!size)
		return true;
	s.end = s.start + size;
	s.name = g_strdup(g_strchug(line));
	g_array_append_val(symtab, s);
	return true;
}

void jit_load_symbols(struct module *m)
{
	g_autofree char *path = g_strconcat(symbol_options.symfs, m->path, NULL), *line = NULL;
	size_t size, number = 0, bad = 0, first_bad = 0;
	int fd = open_regular(path, &m->map_file);
	FILE *file;

	loaded = g_slist_prepend(loaded, m);
	if (fd < 0) {
		note("%s: %m, so generated code has no names; have the runtime write it (node "
		     "--perf-basic-prof, python -X perf, java -XX:+DumpPerfMapAtExit)",
		     path);
		return;
	}
	file = must_have(fdopen(fd, "r"));
	while (getline(&line, &size, file) > 0) {
		size_t mark = g_str_has_prefix(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

		number++;
		if (!add_line(m->symtab, line + mark) && !bad++)
			first_bad = number;
	}
	fclose(file);
	symtab_finish(m->symtab);
	if (!bad && !m->symtab->len)
		note("%s is empty, so generated code has no names", path);
	if (bad)
		note("%s:%zu: expected START SIZE NAME, in hex; lines left out: %zu", path,
		     first_bad, bad);
}

static bool is_outdated(const struct module *m)
{
	g_autofree char *path = g_strconcat(symbol_options.symfs, m->path, NULL);
	struct stat now;

	if (kill(m->pid, 0) && errno == ESRCH)
		return true;
	return !stat(path, &now) &&
	       (now.st_size != m->map_file.st_size || now.st_mtime != m->map_file.st_mtime);
}

static void unload(struct module *m)
{
	for (size_t i = 0; i < m->symtab->len; i++)
		g_free((char *)g_array_index(m->symtab, struct symbol, i).name);
	g_clear_pointer(&m->symtab, g_array_unref);
	g_clear_pointer(&m->frames, g_hash_table_unref);
}

void jit_forget_outdated(void)
{
	GSList *all = g_steal_pointer(&loaded);

	for (const GSList *item = all; item; item = item->next) {
		if (is_outdated(item->data))
			unload(item->data);
		else
			loaded = g_slist_prepend(loaded, item->data);
	}
	g_slist_free(all);
}
