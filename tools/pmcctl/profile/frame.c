// SPDX-License-Identifier: GPL-2.0-only
/* The functions and frames found so far. Each address is looked up once. */
#include <inttypes.h>
#include <string.h>

#include "symbols.h"

/* Last, as it has an ARRAY_SIZE of its own. */
#undef ARRAY_SIZE
#include <libiberty/demangle.h>

struct cached_frame {
	uint64_t position;
	const struct frame *frame;
};

static guint hash_function(const void *key)
{
	const struct function *f = key;

	return g_direct_hash(f->name) * 31 + g_direct_hash(f->module);
}

static gboolean same_function(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->name == b->name && a->module == b->module;
}

static guint hash_frame(const void *key)
{
	const struct frame *f = key;

	return g_direct_hash(f->function) * 31 + f->line;
}

static gboolean same_frame(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return a->function == b->function && a->file == b->file && a->line == b->line;
}

static const void *unique_copy(GHashTable *set, const void *key, size_t size)
{
	void *copy = g_hash_table_lookup(set, key);

	if (!copy) {
		copy = g_memdup2(key, size);
		g_hash_table_add(set, copy);
	}
	return copy;
}

/* One file may be several modules, as only some records tell its inode's generation. */
static const struct module *namesake(const struct module *m)
{
	static GHashTable *by_path;

	if (!by_path)
		by_path = g_hash_table_new(g_str_hash, g_str_equal);
	if (!g_hash_table_contains(by_path, m->path))
		g_hash_table_insert(by_path, (char *)m->path, (struct module *)m);
	return g_hash_table_lookup(by_path, m->path);
}

const struct function *function_of(const struct module *module, const char *name)
{
	const struct function key = { intern(name), namesake(module) };
	static GHashTable *functions;

	if (!functions)
		functions = g_hash_table_new(hash_function, same_function);
	return unique_copy(functions, &key, sizeof(key));
}

int function_compare(const struct function *a, const struct function *b)
{
	int result = strcmp(a->name, b->name);

	return result ? result : strcmp(a->module->path, b->module->path);
}

const char *function_label(const struct function *f)
{
	g_autofree char *label = NULL;

	if (strcmp(f->name, UNKNOWN) != 0)
		return f->name;
	if (f->module->name[0] == '[')
		return f->module->name;
	label = g_strdup_printf("[%s]", f->module->name);
	return intern(label);
}

static char *readable_name(const struct module *m, const struct symbol *symbol)
{
	g_autofree char *bare = NULL;
	char *demangled = NULL;

	if (!symbol)
		return g_strdup(UNKNOWN);
	if (!symbol->name)
		return g_strdup_printf("%s+%#" PRIx64, m->name, symbol->start);
	/* An ELF symbol may end in its version. */
	bare = g_strndup(symbol->name, strcspn(symbol->name, m->elf ? "@" : ""));
	if (!symbol_options.mangled)
		demangled = cplus_demangle(bare,
					   DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	return demangled ? demangled : g_steal_pointer(&bare);
}

static bool is_entry(const char *name)
{
	static const char *const entries[] = {
		"main",
		"_start",
		"__libc_start_call_main",
		"__libc_start_main",
		"start_thread",
		"_dl_start",
		"_dl_start_user",
		"runtime.goexit",
		"runtime.goexit.abi0",
		NULL,
	};

	return g_strv_contains(entries, name);
}

static const struct frame *find_frame(struct module *m, uint64_t position)
{
	uint64_t address = position + m->slide;
	const struct symbol *symbol = NULL;
	g_autofree char *name = NULL;
	static GHashTable *frames;
	struct frame key = {};

	if (!m->elf || m->kind == MODULE_KERNEL || binary_address(m->elf, position, &address)) {
		symbol = symtab_find(m->symtab, address);
		if (symbol_options.lines && m->debug)
			elf_find_line(m, address, &key);
	}
	name = readable_name(m, symbol);
	key.function = function_of(m, name);
	key.is_entry = is_entry(name);
	key.is_nameless = !symbol || !symbol->name;
	if (!frames)
		frames = g_hash_table_new(hash_frame, same_frame);
	return unique_copy(frames, &key, sizeof(key));
}

const struct frame *module_frame(struct module *m, uint64_t position)
{
	struct cached_frame *cached;

	if (!m->symtab)
		module_load_symbols(m);
	/* Without symbols there is one frame, however many addresses a broken stack makes up. */
	if (!m->symtab->len)
		position = 0;
	cached = g_hash_table_lookup(m->frames, &position);
	if (!cached) {
		cached = g_new(struct cached_frame, 1);
		*cached = (struct cached_frame){ position, find_frame(m, position) };
		g_hash_table_add(m->frames, cached);
	}
	return cached->frame;
}
