/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From addresses to names. Modules, functions, frames and their strings are unique and
 * last as long as the program, so they are compared and hashed by address.
 */
#ifndef PROFILE_SYMBOLS_H
#define PROFILE_SYMBOLS_H

#include <stdbool.h>
#include <sys/stat.h>

#include <elfutils/libdwfl.h>
#include <glib.h>

#include <pmclog.h>

#include "pmcctl.h"

#define UNKNOWN "[unknown]"

/* Set before the first lookup. */
struct symbol_options {
	const char *symfs; /* put before every path; empty for none */
	const char *vmlinux;
	const char *kallsyms;
	bool mangled;
	bool live;	 /* samples cannot wait long for the kernel's names */
	bool lines;	 /* frames tell source lines apart */
	gint64 recorded; /* when the log was last written, as a time_t; zero if unknown */
};

extern struct symbol_options symbol_options;

/* notes.c */

/* The unique copy of @text, with bytes that are not UTF-8 replaced. */
const char *intern(const char *text);

/* Keeps a remark on the profile's quality, once, for the end of the report. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
const GPtrArray *notes(void);
void print_notes(void);

/* symtab.c */

struct symbol {
	uint64_t start, end; /* an empty one extends to the next, but not beyond @limit */
	uint64_t limit;
	const char *name; /* NULL for a function that only the unwind tables know */
	int rank;	  /* where symbols overlap, the highest wins, then the innermost */
	uint64_t reach;	  /* the highest end up to here */
};

GArray *symtab_new(void);
void symtab_finish(GArray *symtab);
const struct symbol *symtab_find(const GArray *symtab, uint64_t address);
const struct symbol *symtab_named(const GArray *symtab, const char *name);

/* module.c */

enum module_kind {
	MODULE_NONE, /* a name for addresses that nothing maps */
	MODULE_FILE,
	MODULE_VDSO,
	MODULE_JIT,
	MODULE_KERNEL,
	MODULE_KERNEL_MODULE,
};

struct module {
	enum module_kind kind;
	const char *path; /* as in the log; not UTF-8 for certain */
	const char *name; /* for the user */
	struct pmclog_file_id id;
	pid_t pid;	 /* a process that maps it, whose root may differ from ours */
	uint64_t anchor; /* where the kernel or a module of its was */

	bool opened;
	Elf *elf; /* NULL unless it is the very file that was recorded */
	char *elf_path;
	char *trouble; /* why there is no @elf; only worth a note if a sample needs it */
	Dwfl_Module *debug;
	uint64_t slide;	      /* added to a kernel address to get the symbols' */
	struct stat map_file; /* a JIT map's, when it was read */
	GArray *symtab;
	GArray *units, *unit_ranges;
	GHashTable *frames; /* by address */
};

struct function {
	const char *name;
	const struct module *module;
};

struct frame {
	const struct function *function;
	const char *file; /* NULL without symbol_options.lines or debug information */
	int line;
	bool is_entry; /* a whole stack has one of these, such as main() */
	bool is_nameless;
};

struct mapping {
	uint64_t start, end, offset;
	struct module *module; /* NULL for anonymous memory: each process has its own JIT map */
};

struct module *module_of_mapping(const struct pmclog_ev_map_in *map);
struct module *module_of_jit(pid_t pid);
struct module *module_named(const char *name);

/* Finds the module's file, the first time. */
Elf *module_elf(struct module *module);

void module_load_symbols(struct module *module);
void allow_many_files(void);

/* frame.c */

/* @position is an offset in a file or the vDSO, and an address in any other module. */
const struct frame *module_frame(struct module *module, uint64_t position);

const struct function *function_of(const struct module *module, const char *name);
int function_compare(const struct function *a, const struct function *b);

/* For where no column shows the module: an unknown function is "[its module]". */
const char *function_label(const struct function *function);

/* binary.c */

#define DEBUG_FOLDER "/usr/lib/debug"

bool build_id_is(const struct pmclog_file_id *id, const void *bytes, size_t size);
int open_regular(const char *path, struct stat *file);
Elf *binary_open(const char *path, const struct pmclog_file_id *id);
void binary_find(struct module *module);
void binary_find_vdso(struct module *module);
bool binary_address(Elf *elf, uint64_t offset, uint64_t *address);
bool binary_bias(Elf *elf, const struct mapping *map, uint64_t *bias);
Dwfl_Module *binary_report(Dwfl *dwfl, struct module *module, uint64_t bias);
Dwfl *binary_begin_debug(void);
Dwfl *binary_begin_unwinding(void);

/* elf-symbols.c */

void elf_load_symbols(struct module *module);
void elf_find_line(struct module *module, uint64_t address, struct frame *frame);

/* kallsyms.c */

#define KALLSYMS "/proc/kallsyms"

/* The symbols of "[MODULE]", or of the kernel itself for "". Empty where they are hidden. */
GArray *kallsyms_of(const char *owner);

/* With symbol_options.live, has a thread read the file, and says whether it is still at that. */
bool kallsyms_is_pending(void);

/* Waits for that thread, whose open stream exit() would disturb. */
void kallsyms_await(void);

/* kernel.c */

#define KERNEL_PREFIX "[kernel.kallsyms]"

void kernel_recorded(const struct module *kernel);
bool kernel_differs(void);
void kernel_check_vmlinux_is_running(void);
void kernel_load_symbols(struct module *kernel);
void kernel_load_module_symbols(struct module *module);

/* jit.c */

void jit_load_symbols(struct module *module);

/* Unloads the maps that have changed or lost their process. The next lookup reads them again. */
void jit_forget_outdated(void);

#endif
