// SPDX-License-Identifier: MIT
/*
 * What was there before the driver began to log: names and mappings, from procfs.
 * These records have time zero. A task may go at any moment, which is no error.
 */
#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device.h"

/* Above it come the modules, on x86-64. */
#define KERNEL_IMAGE_END 0xffffffffc0000000ULL

/* PF_FORKNOEXEC, among the flags in /proc/PID/stat. */
#define TASK_HAS_NOT_EXECUTED 0x40

/* The path has to follow the record for libpmc_add_build_id(). */
union mapping {
	struct log_mmap2 record;
	char room[sizeof(struct log_mmap2) + PATH_MAX];
};

static __attribute__((format(printf, 1, 2))) FILE *open_file(const char *format, ...)
{
	char path[64];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return fopen(path, "re");
}

static struct log_trailer trailer_for(pid_t pid, pid_t tid)
{
	return (struct log_trailer){ .pid = pid, .tid = tid, .id = PMC_LOG_ID };
}

static struct log_mmap2 *start_mapping(union mapping *mapping, pid_t pid, uint16_t misc)
{
	mapping->record = (struct log_mmap2){
		.map = { { PERF_RECORD_MMAP2, misc, sizeof(struct log_mmap2) },
			 pid,
			 pid < 0 ? 0 : pid },
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	return &mapping->record;
}

static void put_mapping(FILE *out, struct log_mmap2 *record)
{
	struct log_trailer trailer = trailer_for(record->map.pid, record->map.tid);

	libpmc_put_record(out, &record->map.header, record->path, &trailer);
}

/* As the driver chooses them. */
static bool is_wanted(const char *access, const char *path)
{
	if (access[2] == 'x')
		return true;
	for (unsigned int i = 0; i < libpmc.logging.nevents; i++)
		if (libpmc.logging.events[i].attr.sample_stack_user)
			return !strcmp(access, "r--p") && *path == '/';
	return false;
}

static void describe_mapping(FILE *out, pid_t pid, char *line)
{
	union mapping mapping;
	struct log_mmap2 *record = start_mapping(&mapping, pid, PERF_RECORD_MISC_USER);
	char access[5];
	uint64_t end;
	int path = 0;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &record->map.start, &end, access, &record->map.pgoff, &record->major,
		   &record->minor, &record->inode, &path) != 7 ||
	    !is_wanted(access, line + path))
		return;
	if (access[2] != 'x') {
		record->map.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
		record->prot = PROT_READ;
	}
	record->map.size = end - record->map.start;
	snprintf(record->path, PATH_MAX, "%s", line[path] ? line + path : "//anon");
	libpmc_add_build_id(record, 0);
	put_mapping(out, record);
}

/* Through a thread, as the first may have exited. Returns whether that had any. */
static bool describe_mappings(FILE *out, pid_t pid, pid_t tid)
{
	FILE *maps = open_file("/proc/%d/task/%d/maps", pid, tid);
	char *line = NULL;
	size_t size = 0;
	bool any = false;

	if (!maps)
		return false;
	for (; getline(&line, &size, maps) > 0; any = true)
		describe_mapping(out, pid, line);
	free(line);
	fclose(maps);
	return any;
}

static void describe_thread(FILE *out, pid_t pid, pid_t tid)
{
	struct log_comm record = { { PERF_RECORD_COMM, 0, sizeof(record) }, pid, tid };
	struct log_trailer trailer = trailer_for(pid, tid);
	FILE *file = open_file("/proc/%d/task/%d/comm", pid, tid);
	char name[16];
	size_t length;

	if (!file)
		return;
	length = fread(name, 1, sizeof(name), file);
	fclose(file);
	if (!length)
		return;
	name[length - 1] = '\0';
	libpmc_put_record(out, &record.header, name, &trailer);
}

static void describe_process(FILE *out, pid_t pid, bool descendants);

static void describe_children(FILE *out, pid_t pid, pid_t tid)
{
	FILE *children = open_file("/proc/%d/task/%d/children", pid, tid);
	pid_t child;

	if (!children)
		return;
	while (fscanf(children, "%d", &child) == 1)
		describe_process(out, child, true);
	fclose(children);
}

/* The next entry that is a number, or zero. */
static pid_t next_pid(DIR *folder)
{
	const struct dirent *entry;
	pid_t pid = 0;

	while (!pid && (entry = readdir(folder)))
		pid = (pid_t)strtol(entry->d_name, NULL, 10);
	return pid;
}

static void describe_process(FILE *out, pid_t pid, bool descendants)
{
	bool mapped = false;
	char path[32];
	DIR *threads;
	pid_t tid;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	while ((tid = next_pid(threads))) {
		describe_thread(out, pid, tid);
		mapped = mapped || describe_mappings(out, pid, tid);
		if (descendants)
			describe_children(out, pid, tid);
	}
	closedir(threads);
}

/* @pid may be any thread of the process. */
void libpmc_describe_task(FILE *out, pid_t pid, bool descendants)
{
	FILE *status = open_file("/proc/%d/status", pid);
	char line[256];

	if (!status)
		return;
	while (fgets(line, sizeof(line), status) && sscanf(line, "Tgid: %d", &pid) != 1)
		continue;
	fclose(status);
	describe_process(out, pid, descendants);
}

bool libpmc_is_before_exec(pid_t pid)
{
	FILE *stat = open_file("/proc/%d/stat", pid);
	const char *name_end;
	char text[256] = "";
	unsigned int flags;

	if (!stat)
		return false;
	name_end = fread(text, 1, sizeof(text) - 1, stat) ? strrchr(text, ')') : NULL;
	fclose(stat);
	return name_end && sscanf(name_end, ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1 &&
	       flags & TASK_HAS_NOT_EXECUTED;
}

void libpmc_describe_all_tasks(FILE *out)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	if (!processes)
		return;
	while ((pid = next_pid(processes)))
		describe_process(out, pid, false);
	closedir(processes);
}

/* Zero if it is hidden. It comes early, and reading the whole table would take long. */
static uint64_t kernel_text_address(void)
{
	FILE *symbols = open_file("/proc/kallsyms");
	uint64_t address = 0;
	char line[1024];

	while (symbols && !address && fgets(line, sizeof(line), symbols)) {
		if (!strstr(line, " _text\n"))
			continue;
		address = strtoull(line, NULL, 16);
		break;
	}
	if (symbols)
		fclose(symbols);
	return address;
}

/* Returns the lowest address that a module has, or @end. */
static uint64_t describe_modules(FILE *out, uint64_t end)
{
	FILE *modules = open_file("/proc/modules");
	char *line = NULL, name[64], notes[128];
	union mapping mapping;
	size_t size = 0;

	while (modules && getline(&line, &size, modules) > 0) {
		struct log_mmap2 *record = start_mapping(&mapping, -1, PERF_RECORD_MISC_KERNEL);

		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, name, &record->map.size,
			   &record->map.start) != 3 ||
		    !record->map.start)
			continue;
		end = record->map.start < end ? record->map.start : end;
		if (!out)
			continue;
		snprintf(record->path, PATH_MAX, "[%s]", name);
		snprintf(notes, sizeof(notes), "/sys/module/%s/notes/.note.gnu.build-id", name);
		libpmc_add_kernel_build_id(record, notes);
		put_mapping(out, record);
	}
	free(line);
	if (modules)
		fclose(modules);
	return end;
}

void libpmc_describe_kernel(FILE *out)
{
	union mapping mapping;
	struct log_mmap2 *record = start_mapping(&mapping, -1, PERF_RECORD_MISC_KERNEL);
	uint64_t text = kernel_text_address();
	uint64_t end = describe_modules(NULL, text > UINT32_MAX ? KERNEL_IMAGE_END : UINT32_MAX);

	record->map.start = text;
	record->map.pgoff = text;
	record->map.size = text ? end - text : 0;
	snprintf(record->path, PATH_MAX, LOG_KERNEL_NAME "_text");
	libpmc_add_kernel_build_id(record, "/sys/kernel/notes");
	put_mapping(out, record);
	describe_modules(out, end);
}
