// SPDX-License-Identifier: GPL-2.0-only
/* Finds the very ELF file that was recorded, or none, and hands it to libdw. */
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <elfutils/libdwelf.h>
#include <linux/fs.h>

#include "symbols.h"

typedef ElfW(Ehdr) elf_header_t;

/* True also if the log has no build id. */
bool build_id_is(const struct pmclog_file_id *id, const void *bytes, size_t size)
{
	uint8_t padded[PMCLOG_BUILD_ID_MAX] = {};

	/* A log cuts a long id short, and an old one pads a short id. */
	if (size)
		memcpy(padded, bytes, MIN(size, sizeof(padded)));
	return !memcmp(id->pl_build_id, padded, id->pl_build_id_size);
}

static bool has_build_id(Elf *elf, const struct pmclog_file_id *id)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return build_id_is(id, bytes, MAX(size, 0));
}

/* A new file often gets the inode of the one it replaces, but with another generation. */
static bool is_same_inode(int fd, const struct stat *file, const struct pmclog_file_id *id)
{
	long generation = 0;

	if (symbol_options.recorded && file->st_mtime > symbol_options.recorded)
		return false;
	/* Copies cannot keep their inodes. */
	if (*symbol_options.symfs)
		return true;
	if (id->pl_inode && id->pl_inode != file->st_ino)
		return false;
	return !id->pl_generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       (uint32_t)generation == (uint32_t)id->pl_generation;
}

/* A log may name any path, and merely opening a device or a FIFO has effects. */
int open_regular(const char *path, struct stat *file)
{
	if (stat(path, file))
		return -1;
	if (!S_ISREG(file->st_mode)) {
		errno = EINVAL;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* NULL with errno: ESTALE if there is an @id and it is another's, ENOEXEC if it is no program. */
Elf *binary_open(const char *path, const struct pmclog_file_id *id)
{
	struct stat file;
	int fd = open_regular(path, &file), error = 0;
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD))
		error = ENOEXEC;
	else if (id &&
		 !(id->pl_build_id_size ? has_build_id(elf, id) : is_same_inode(fd, &file, id)))
		error = ESTALE;
	close(fd);
	if (!error)
		return elf;
	elf_end(elf);
	errno = error;
	return NULL;
}

static char *explain(const struct module *m, int error)
{
	if (error == ESTALE)
		return g_strdup_printf(
			"%s has changed since the recording, so its samples have no names; record "
			"again, or put the old file under --symfs",
			m->path);
	return g_strdup_printf(
		"%s: %s, so its samples have no names; --symfs names a folder with copies", m->path,
		g_strerror(error));
}

void binary_find(struct module *m)
{
	int error;

	m->elf_path = g_strconcat(symbol_options.symfs, m->path, NULL);
	m->elf = binary_open(m->elf_path, &m->id);
	error = errno;
	/* The process may still be running in a container. */
	if (!m->elf && !*symbol_options.symfs && (m->id.pl_build_id_size || m->id.pl_inode)) {
		g_free(m->elf_path);
		m->elf_path = g_strdup_printf("/proc/%d/root%s", m->pid, m->path);
		m->elf = binary_open(m->elf_path, &m->id);
	}
	if (!m->elf)
		m->trouble = explain(m, error);
}

/* Every process of a kind has the same vDSO, so ours serves while the kernel is the same. */
void binary_find_vdso(struct module *m)
{
	const elf_header_t *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (!image)
		return;
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	elf_version(EV_CURRENT);
	m->elf = elf_memory(g_memdup2(image, size), size);
	if (m->id.pl_build_id_size ? has_build_id(m->elf, &m->id) : !kernel_differs())
		return;
	m->elf = NULL;
	m->trouble =
		g_strdup("the recorded vDSO is another kernel's, so its samples have no names");
}

static bool next_segment(Elf *elf, int *index, GElf_Phdr *segment)
{
	while (gelf_getphdr(elf, (*index)++, segment))
		if (segment->p_type == PT_LOAD)
			return true;
	return false;
}

/* The address that the linker gave to the code at @offset. */
bool binary_address(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; next_segment(elf, &i, &segment);) {
		if (offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

/* What was added to the linker's addresses. A mapping starts at a page, and a segment need not. */
bool binary_bias(Elf *elf, const struct mapping *map, uint64_t *bias)
{
	GElf_Phdr segment;

	for (int i = 0; next_segment(elf, &i, &segment);) {
		if ((segment.p_flags & PF_X) && segment.p_offset + segment.p_filesz > map->offset &&
		    segment.p_offset < map->offset + (map->end - map->start)) {
			*bias = map->start - map->offset + segment.p_offset - segment.p_vaddr;
			return true;
		}
	}
	return false;
}

/* Between dwfl_report_begin() and dwfl_report_end(). */
Dwfl_Module *binary_report(Dwfl *dwfl, struct module *m, uint64_t bias)
{
	uint64_t start = UINT64_MAX, end = 0;
	Dwfl_Module *reported;
	GElf_Phdr segment;
	void **userdata;

	for (int i = 0; next_segment(m->elf, &i, &segment);) {
		/* libdw takes the bias from the first segment, rounded down like this. */
		if (start == UINT64_MAX)
			start = segment.p_vaddr & -segment.p_align;
		end = MAX(end, segment.p_vaddr + segment.p_memsz);
	}
	reported = start < end ? dwfl_report_module(dwfl, m->name, start + bias, end + bias) : NULL;
	if (reported) {
		dwfl_module_info(reported, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
		*userdata = m;
	}
	return reported;
}

/* Every Dwfl shares the module's one Elf, by reference. */
static int share_elf(Dwfl_Module *reported G_GNUC_UNUSED, void **userdata,
		     const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED, char **path,
		     Elf **elf)
{
	const struct module *m = *userdata;

	*elf = elf_begin(-1, ELF_C_READ_MMAP, m->elf);
	*path = m->elf_path ? strdup(m->elf_path) : NULL;
	return -1;
}

static int no_debug_file(Dwfl_Module *reported G_GNUC_UNUSED, void **userdata G_GNUC_UNUSED,
			 const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
			 const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
			 GElf_Word crc G_GNUC_UNUSED, char **debug_path G_GNUC_UNUSED)
{
	return -1;
}

static char *search_path;

/* A session for symbols and lines, which looks for separate debug files. */
Dwfl *binary_begin_debug(void)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = share_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.debuginfo_path = &search_path,
	};

	if (!search_path) {
		/* libdw would ask these servers for every file that it misses. */
		unsetenv("DEBUGINFOD_URLS");
		search_path = g_strdup_printf(":.debug:%s" DEBUG_FOLDER, symbol_options.symfs);
	}
	return must_have(dwfl_begin(&callbacks));
}

/* A session for unwinding. There is one for each process, so it loads no debug files. */
Dwfl *binary_begin_unwinding(void)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = share_elf,
		.find_debuginfo = no_debug_file,
	};

	return must_have(dwfl_begin(&callbacks));
}
