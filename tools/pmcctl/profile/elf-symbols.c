// SPDX-License-Identifier: GPL-2.0-only
/* An ELF file's functions and source lines, from itself or its separate debug file. */
#include <string.h>

#include <dwarf.h>

#include "symbols.h"

enum rank {
	RANK_NAMELESS,
	RANK_LABEL, /* has no size */
	RANK_PLT,
	RANK_WEAK,
	RANK_LOCAL,
	RANK_GLOBAL,
};

static enum rank rank_of(const GElf_Sym *symbol)
{
	if (!symbol->st_size)
		return RANK_LABEL;
	if (GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		return RANK_WEAK;
	return GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? RANK_LOCAL : RANK_GLOBAL;
}

static void add_symbol(struct module *m, int index)
{
	struct symbol s = {};
	GElf_Word section_index;
	GElf_Shdr section;
	GElf_Sym symbol;
	Dwarf_Addr bias;
	Elf *elf;

	s.name = dwfl_module_getsym_info(m->debug, index, &symbol, &s.start, &section_index, &elf,
					 &bias);
	if (!s.name || !*s.name || GELF_ST_TYPE(symbol.st_info) == STT_SECTION ||
	    !gelf_getshdr(elf_getscn(elf, section_index), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return;
	s.end = s.start + symbol.st_size;
	s.limit = section.sh_addr + section.sh_size + bias;
	s.rank = rank_of(&symbol);
	g_array_append_val(m->symtab, s);
}

static uint64_t end_of_code_at(Elf *elf, uint64_t address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    address - header.sh_addr < header.sh_size)
			return header.sh_addr + header.sh_size;
	return address;
}

/*
 * A stripped file still lists where its functions start, in the unwinder's search table.
 * libdw does not show the table, so this reads the one encoding that linkers write.
 */
static void add_nameless_functions(struct module *m, Elf_Scn *section, uint64_t base)
{
	static const uint8_t encodings[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					     DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const size_t table = sizeof(encodings) + 2 * sizeof(uint32_t);
	const Elf_Data *data = elf_rawdata(section, NULL);
	struct symbol s = { .rank = RANK_NAMELESS };
	int32_t entry[2];

	if (!data || !data->d_buf || data->d_size < table ||
	    memcmp(data->d_buf, encodings, sizeof(encodings)) != 0)
		return;
	for (size_t at = table; at + sizeof(entry) <= data->d_size; at += sizeof(entry)) {
		memcpy(entry, (const char *)data->d_buf + at, sizeof(entry));
		s.start = base + entry[0];
		s.end = s.start;
		if (s.start >= s.limit)
			s.limit = end_of_code_at(m->elf, s.start);
		g_array_append_val(m->symtab, s);
	}
}

static void add_from_sections(struct module *m)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(m->elf, &names))
		return;
	while ((section = elf_nextscn(m->elf, section))) {
		struct symbol plt = { .name = "[plt]", .rank = RANK_PLT };
		const char *name = NULL;

		if (gelf_getshdr(section, &header))
			name = elf_strptr(m->elf, names, header.sh_name);
		if (!name)
			continue;
		if (!strcmp(name, ".eh_frame_hdr")) {
			add_nameless_functions(m, section, header.sh_addr);
		} else if (g_str_has_prefix(name, ".plt")) {
			plt.start = header.sh_addr;
			plt.end = header.sh_addr + header.sh_size;
			g_array_append_val(m->symtab, plt);
		}
	}
}

/* At the linker's addresses. */
void elf_load_symbols(struct module *m)
{
	Dwfl *dwfl = binary_begin_debug();
	int count;

	m->debug = binary_report(dwfl, m, 0);
	dwfl_report_end(dwfl, NULL, NULL);
	count = dwfl_module_getsymtab(m->debug);
	for (int i = 1; i < count; i++)
		add_symbol(m, i);
	add_from_sections(m);
	symtab_finish(m->symtab);
}

/* Compilation units as symbols, ranked by their place in m->units. */
static void index_units(struct module *m, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	m->units = g_array_new(false, false, sizeof(die));
	m->unit_ranges = symtab_new();
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		struct symbol range = { .rank = m->units->len };
		Dwarf_Addr base;

		/* Code that the linker dropped is left at address zero. */
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&die, at, &base, &range.start, &range.end)) > 0;)
			if (range.start && range.start < range.end)
				g_array_append_val(m->unit_ranges, range);
		g_array_append_val(m->units, die);
	}
	symtab_finish(m->unit_ranges);
}

/* Not dwfl_module_getsrc(): that needs .debug_aranges, which clang leaves out. */
void elf_find_line(struct module *m, uint64_t address, struct frame *frame)
{
	g_autofree char *path = NULL;
	const struct symbol *range;
	Dwarf_Attribute attribute;
	const char *file, *folder;
	Dwarf_Line *line;
	Dwarf_Addr bias;
	Dwarf_Die *unit;
	Dwarf *dwarf = dwfl_module_getdwarf(m->debug, &bias);

	if (!dwarf)
		return;
	if (!m->units)
		index_units(m, dwarf);
	range = symtab_find(m->unit_ranges, address - bias);
	if (!range)
		return;
	unit = &g_array_index(m->units, Dwarf_Die, range->rank);
	line = dwarf_getsrc_die(unit, address - bias);
	file = dwarf_linesrc(line, NULL, NULL);
	if (!file || dwarf_lineno(line, &frame->line))
		return;
	folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	if (folder && g_path_is_absolute(folder))
		path = g_canonicalize_filename(file, folder);
	frame->file = intern(path ? path : file);
}
