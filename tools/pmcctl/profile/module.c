// SPDX-License-Identifier: GPL-2.0-only
/* The files and other things that hold code. */
#include <string.h>
#include <sys/resource.h>

#include "symbols.h"

struct symbol_options symbol_options = { .symfs = "" };

static guint hash_module(const void *key)
{
	const struct module *m = key;

	return g_str_hash(m->path) ^ m->id.pl_inode ^ m->anchor;
}

static gboolean same_module(const void *left, const void *right)
{
	const struct module *a = left, *b = right;

	if (a->kind != b->kind || a->anchor != b->anchor || strcmp(a->path, b->path) != 0)
		return false;
	return a->id.pl_inode == b->id.pl_inode &&
	       a->id.pl_build_id_size == b->id.pl_build_id_size &&
	       build_id_is(&a->id, b->id.pl_build_id, b->id.pl_build_id_size) &&
	       a->id.pl_generation == b->id.pl_generation;
}

/* "/lib/modules/6.1.0/kernel/fs/nls/nls-ascii.ko.xz" is "[nls_ascii]", as in kallsyms. */
static char *kernel_module_name(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	char *suffix = strstr(name, ".ko");

	if (name[0] == '[')
		return g_steal_pointer(&name);
	if (suffix)
		*suffix = 0;
	return g_strdup_printf("[%s]", g_strdelimit(name, "-", '_'));
}

static char *display_name(const struct module *m)
{
	if (m->kind == MODULE_KERNEL)
		return g_strdup("[kernel]");
	if (m->kind == MODULE_KERNEL_MODULE)
		return kernel_module_name(m->path);
	return g_path_get_basename(m->path);
}

static struct module *unique_module(const struct module *key)
{
	static GHashTable *modules;
	g_autofree char *name = NULL;
	struct module *m;

	if (!modules)
		modules = g_hash_table_new(hash_module, same_module);
	m = g_hash_table_lookup(modules, key);
	if (m)
		return m;
	name = display_name(key);
	m = g_memdup2(key, sizeof(*key));
	m->path = g_strdup(key->path);
	m->name = intern(name);
	g_hash_table_add(modules, m);
	if (m->kind == MODULE_KERNEL)
		kernel_recorded(m);
	return m;
}

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = {
		"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
		"/memfd:", "[heap]",	"[stack",	  "[anon",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (g_str_has_prefix(path, prefixes[i]))
			return true;
	return !*path;
}

struct module *module_of_mapping(const struct pmclog_ev_map_in *map)
{
	struct module key = { .path = map->pl_pathname, .id = map->pl_file, .pid = map->pl_pid };

	if (map->pl_pid == -1 && g_str_has_prefix(key.path, KERNEL_PREFIX)) {
		key.kind = MODULE_KERNEL;
		key.anchor = map->pl_offset;
	} else if (map->pl_pid == -1) {
		key.kind = MODULE_KERNEL_MODULE;
		key.anchor = map->pl_start;
	} else if (is_anonymous(key.path)) {
		return NULL;
	} else if (!strcmp(key.path, "[vdso]")) {
		/* A 32-bit process has another vDSO, which only its address gives away. */
		bool like_ours = (map->pl_start > UINT32_MAX) ==
				 (sizeof(void *) > sizeof(uint32_t));

		key.kind = like_ours ? MODULE_VDSO : MODULE_NONE;
	} else if (key.path[0] == '/') {
		key.kind = MODULE_FILE;
	}
	return unique_module(&key);
}

struct module *module_of_jit(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", pid);

	return unique_module(&(struct module){ .kind = MODULE_JIT, .path = path, .pid = pid });
}

struct module *module_named(const char *name)
{
	return unique_module(&(struct module){ .path = name });
}

Elf *module_elf(struct module *m)
{
	if (!m->opened && m->kind == MODULE_FILE)
		binary_find(m);
	else if (!m->opened && m->kind == MODULE_VDSO)
		binary_find_vdso(m);
	m->opened = true;
	return m->elf;
}

void module_load_symbols(struct module *m)
{
	m->symtab = symtab_new();
	m->frames = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	if (m->kind == MODULE_KERNEL)
		kernel_load_symbols(m);
	else if (m->kind == MODULE_KERNEL_MODULE)
		kernel_load_module_symbols(m);
	else if (m->kind == MODULE_JIT)
		jit_load_symbols(m);
	else if (module_elf(m))
		elf_load_symbols(m);
	else if (m->trouble)
		note("%s", m->trouble);
}

/* libdw keeps every debug file open. */
void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
