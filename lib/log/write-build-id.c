// SPDX-License-Identifier: MIT
/*
 * Giving a mapping the build id of its file while that is still the file that
 * was mapped, so that a report can tell when it has been rebuilt. This runs for
 * each mapping of each process, inside any program: hence no libelf.
 */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "write.h"

#define NOTES_MAX    4096
#define SEGMENTS_MAX 64
#define NSEC_PER_SEC 1000000000LL

static void set_build_id(struct log_mmap2 *record, const void *id, size_t size)
{
	record->map.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memset(record->reserved, 0, sizeof(record->reserved));
	memset(record->build_id, 0, sizeof(record->build_id));
	record->build_id_size = size < sizeof(record->build_id) ? size : sizeof(record->build_id);
	memcpy(record->build_id, id, record->build_id_size);
}

static uint64_t aligned(uint64_t size)
{
	return (size + 3) & ~3ULL;
}

static bool search_notes(struct log_mmap2 *record, int fd, uint64_t offset, uint64_t size)
{
	uint32_t words[NOTES_MAX / sizeof(uint32_t)];
	ssize_t length = pread(fd, words, size < NOTES_MAX ? size : NOTES_MAX, (off_t)offset);
	const char *notes = (const char *)words;

	for (int64_t at = 0, end; at + (int64_t)sizeof(Elf32_Nhdr) <= length; at = end) {
		const Elf32_Nhdr *note = (const Elf32_Nhdr *)(notes + at);
		int64_t name = at + sizeof(*note), desc = name + aligned(note->n_namesz);

		end = desc + aligned(note->n_descsz);
		if (end <= length && note->n_type == NT_GNU_BUILD_ID && note->n_descsz &&
		    note->n_namesz == sizeof("GNU") &&
		    !memcmp(notes + name, "GNU", sizeof("GNU"))) {
			set_build_id(record, notes + desc, note->n_descsz);
			return true;
		}
	}
	return false;
}

static void search_file(struct log_mmap2 *record, int fd)
{
	union {
		Elf32_Ehdr elf32;
		Elf64_Ehdr elf64;
	} header;
	union {
		Elf32_Phdr elf32[SEGMENTS_MAX];
		Elf64_Phdr elf64[SEGMENTS_MAX];
	} segments;
	ssize_t n;
	bool wide;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.elf32.e_ident, ELFMAG, SELFMAG) != 0)
		return;
	wide = header.elf32.e_ident[EI_CLASS] == ELFCLASS64;
	n = pread(fd, &segments, wide ? sizeof(segments.elf64) : sizeof(segments.elf32),
		  (off_t)(wide ? header.elf64.e_phoff : header.elf32.e_phoff));
	n /= (ssize_t)(wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));

	for (int i = 0; i < n && i < (wide ? header.elf64.e_phnum : header.elf32.e_phnum); i++) {
		const Elf64_Phdr *large = &segments.elf64[i];
		const Elf32_Phdr *small = &segments.elf32[i];

		if ((wide ? large->p_type : small->p_type) == PT_NOTE &&
		    search_notes(record, fd, wide ? large->p_offset : small->p_offset,
				 wide ? large->p_filesz : small->p_filesz))
			return;
	}
}

static int64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* A time in the future is a file server's wrong clock, and says nothing. */
static bool changed_since(const struct stat *file, uint64_t monotonic)
{
	struct timespec real, now;
	int64_t age;

	clock_gettime(CLOCK_MONOTONIC, &now);
	clock_gettime(CLOCK_REALTIME, &real);
	age = nanoseconds(real) - nanoseconds(file->st_mtim);
	return age >= 0 && age < nanoseconds(now) - (int64_t)monotonic;
}

static void search_handle(struct log_mmap2 *record, int handle)
{
	char path[40];
	int fd;

	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", handle);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	search_file(record, fd);
	close(fd);
}

/* @mapped_at is by CLOCK_MONOTONIC, or zero if that is not known. */
void libpmc_add_build_id(struct log_mmap2 *record, uint64_t mapped_at)
{
	static const uint8_t matches_nothing[sizeof(record->build_id)] = { 0xff };
	/* Any user can make the path lead to a device, which opening would set off. */
	int handle = record->inode ? open(record->path, O_PATH | O_CLOEXEC) : -1;
	struct stat file;

	if (handle < 0)
		return;
	if (!fstat(handle, &file) && S_ISREG(file.st_mode) && file.st_ino == record->inode) {
		/* File systems reuse an inode's number at once. */
		if (mapped_at && changed_since(&file, mapped_at))
			set_build_id(record, matches_nothing, sizeof(matches_nothing));
		else
			search_handle(record, handle);
	}
	close(handle);
}

void libpmc_add_kernel_build_id(struct log_mmap2 *record, const char *notes_path)
{
	int fd = open(notes_path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	search_notes(record, fd, 0, NOTES_MAX);
	close(fd);
}
