// SPDX-License-Identifier: GPL-2.0-only
/* Symbols of the kernel and its modules: from a vmlinux, else from kallsyms. */
#include <string.h>

#include <elfutils/libdwelf.h>

#include "symbols.h"

#define KERNEL_NOTES "/sys/kernel/notes"

static const struct module *recorded_kernel;

void kernel_recorded(const struct module *kernel)
{
	recorded_kernel = kernel;
}

/* Whether @id has a build id that a file of ELF notes in /sys does not confirm. */
static bool notes_differ(const char *path, const struct pmclog_file_id *id)
{
	g_autofree char *bytes = NULL;
	Elf32_Nhdr header;
	gsize size = 0;

	g_file_get_contents(path, &bytes, &size, NULL);
	for (uint64_t at = 0; at + sizeof(header) <= size;) {
		uint64_t name = at + sizeof(header), value;

		memcpy(&header, bytes + at, sizeof(header));
		value = name + ((header.n_namesz + 3ULL) & ~3ULL);
		at = value + ((header.n_descsz + 3ULL) & ~3ULL);
		if (at <= size && header.n_type == NT_GNU_BUILD_ID && !strcmp(bytes + name, "GNU"))
			return !build_id_is(id, bytes + value, header.n_descsz);
	}
	return id->pl_build_id_size != 0;
}

/* Whether the log names a kernel that may not be the running one. */
bool kernel_differs(void)
{
	return recorded_kernel && notes_differ(KERNEL_NOTES, &recorded_kernel->id);
}

/* For `top`, which cannot die with a message once it has the screen. */
void kernel_check_vmlinux_is_running(void)
{
	const char *given = symbol_options.vmlinux;
	struct pmclog_file_id id = {};
	const void *bytes;
	ssize_t size;
	Elf *elf;

	if (!given)
		return;
	elf = binary_open(given, NULL);
	if (!elf)
		die("cannot read %s: %m", given);
	size = dwelf_elf_gnu_build_id(elf, &bytes);
	id.pl_build_id_size = CLAMP(size, 0, PMCLOG_BUILD_ID_MAX);
	if (size > 0)
		memcpy(id.pl_build_id, bytes, id.pl_build_id_size);
	if (size <= 0 || notes_differ(KERNEL_NOTES, &id))
		die("%s is not the running kernel; give its own vmlinux, or none", given);
	elf_end(elf);
}

static void use_symtab(struct module *m, GArray *symtab)
{
	g_array_unref(m->symtab);
	m->symtab = symtab;
	symtab_finish(symtab);
}

static char *installed_vmlinux(const struct pmclog_file_id *id)
{
	GString *path = g_string_new(symbol_options.symfs);

	g_string_append(path, DEBUG_FOLDER "/.build-id/");
	for (size_t i = 0; i < id->pl_build_id_size; i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/", id->pl_build_id[i]);
	g_string_append(path, ".debug");
	return g_string_free(path, false);
}

static bool load_vmlinux(struct module *kernel)
{
	const char *given = symbol_options.vmlinux;

	if (!given && (symbol_options.kallsyms || !kernel->id.pl_build_id_size))
		return false;
	kernel->elf_path = given ? g_strdup(given) : installed_vmlinux(&kernel->id);
	kernel->elf = binary_open(kernel->elf_path,
				  kernel->id.pl_build_id_size ? &kernel->id : NULL);
	if (!kernel->elf && given && errno == ESTALE)
		die("%s is not the kernel that was recorded", given);
	if (!kernel->elf && given)
		die("cannot read %s: %m", given);
	if (kernel->elf)
		elf_load_symbols(kernel);
	return kernel->elf;
}

static bool load_kallsyms(struct module *kernel)
{
	if (!symbol_options.kallsyms && kernel_differs()) {
		note("the recorded kernel is not the running one, so its samples have no "
		     "names; give its --vmlinux or --kallsyms");
		return false;
	}
	if (!kallsyms_of("")->len) {
		if (symbol_options.kallsyms)
			note("%s has no addresses, so the kernel's samples have no names; copy "
			     "%s as root",
			     symbol_options.kallsyms, KALLSYMS);
		else
			note("kallsyms shows no addresses, so the kernel's samples have no names; "
			     "run as root, or give --vmlinux");
		return false;
	}
	use_symtab(kernel, kallsyms_of(""));
	return true;
}

/* The kernel moves at every boot. The log says where one of its symbols was. */
void kernel_load_symbols(struct module *kernel)
{
	const char *anchor_name = kernel->path + strlen(KERNEL_PREFIX);
	bool identified = kernel->id.pl_build_id_size || symbol_options.vmlinux ||
			  symbol_options.kallsyms;
	const struct symbol *anchor;

	if (!load_vmlinux(kernel) && !load_kallsyms(kernel))
		return;
	anchor = symtab_named(kernel->symtab, anchor_name);
	if (anchor && kernel->anchor)
		kernel->slide = anchor->start - kernel->anchor;
	if (identified ? anchor || !*anchor_name : !kernel->slide)
		return;
	note("the kernel's symbols do not fit the recording, so its samples have no "
	     "names; give the recorded kernel's --vmlinux or --kallsyms");
	kernel->symtab = symtab_new();
}

/* Zero if it is not loaded, or its address is hidden. */
static uint64_t loaded_at(const char *name)
{
	g_autofree char *prefix = g_strconcat(name, " ", NULL), *line = NULL;
	FILE *file = fopen("/proc/modules", "re");
	uint64_t address = 0;
	size_t size;

	if (!file)
		return 0;
	while (getline(&line, &size, file) > 0)
		if (g_str_has_prefix(line, prefix) && strstr(line, " 0x"))
			address = g_ascii_strtoull(strstr(line, " 0x"), NULL, 16);
	fclose(file);
	return address;
}

/* A module that has moved is only trusted if its build id says that it is the same. */
static bool find_loaded_module(struct module *m)
{
	g_autofree char *name = g_strndup(m->name + 1, strcspn(m->name + 1, "]/"));
	g_autofree char *notes = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", name);
	uint64_t address = loaded_at(name);

	if (!address || kernel_differs() || notes_differ(notes, &m->id))
		return false;
	m->slide = address - m->anchor;
	return m->id.pl_build_id_size || !m->slide;
}

void kernel_load_module_symbols(struct module *m)
{
	if ((symbol_options.kallsyms || find_loaded_module(m)) && kallsyms_of(m->name)->len)
		use_symtab(m, kallsyms_of(m->name));
	else
		note("the recorded module %s is not loaded, or is hidden, so its samples have "
		     "no names; run as root, or give --kallsyms a copy from the time of the "
		     "recording",
		     m->name);
}
