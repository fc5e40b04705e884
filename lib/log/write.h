/* SPDX-License-Identifier: MIT */
/*
 * Writing the log. All of it is under the log's lock, which comes before the
 * library's. The writer's thread drops it while it waits, or writes.
 */
#ifndef LIBPMC_LOG_WRITE_H
#define LIBPMC_LOG_WRITE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

#include "internal.h"
#include "format.h"

/* Different events in one log; a file's header leaves room for them. */
#define LOG_EVENTS_MAX 128

/* Equal events share an entry, and the id of the first: a file has little room for ids. */
struct log_event {
	struct perf_event_attr attr;
	uint64_t id;
	uint64_t asked_count;
	unsigned int users;
	char *name;
};

/* A task whose past the driver will not tell. A @pid of -1 stands for all. */
struct log_target {
	pmc_id_t leader;
	pid_t pid;
	uint32_t flags;
};

/* How every record of the driver's but a sample ends. */
struct log_trailer {
	int32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

/**
 * struct log_output - the file or pipe
 * @fd: our own
 * @is_file: it is in the format for files, and its header is kept true
 * @error: of the first write that failed; nothing is written after it
 * @data_size: bytes of whole records written
 * @events_written: how many of the events it describes
 * @begun: it describes the driver's own records
 * @has_kernel: it has the kernel's mappings
 * @has_all_tasks: and those of every task
 * @backlog: records from procfs that wait for the writer's thread
 * @backlog_data: its memory
 * @backlog_size: and size
 */
struct log_output {
	int fd;
	bool is_file;
	int error;
	uint64_t data_size;
	unsigned int events_written;
	bool begun;
	bool has_kernel;
	bool has_all_tasks;
	FILE *backlog;
	char *backlog_data;
	size_t backlog_size;
};

/**
 * struct log_writer - an open log
 * @output: where it goes
 * @config: the request to the driver, and its answer
 * @user_fd: the caller's descriptor, while the thread starts
 * @wake_fd: an eventfd that ends the thread's wait
 * @thread: the thread
 * @progress: signalled when @served changes
 * @requested: counts the requests to the thread; starting is the first
 * @served: how many it has dealt with
 * @waiters: threads that wait for that
 * @closing: it is to end the log and itself
 * @had_records: the last round did
 * @error: why it could not start
 * @rings: for each CPU; NULL if it has none
 */
struct log_writer {
	struct log_output output;
	struct pmc_op_configurelog config;
	int user_fd;
	int wake_fd;
	pthread_t thread;
	pthread_cond_t progress;
	uint64_t requested, served;
	unsigned int waiters;
	bool closing;
	bool had_records;
	int error;
	struct pmc_ring_header *rings[];
};

/* The events and targets outlive a log, as their PMCs may. */
struct libpmc_logging {
	pthread_mutex_t lock;
	int cancel_state;
	struct log_writer *writer;
	struct log_output *output;
	struct pmc_log_totals totals;
	int last_error; /* of the log that was closed last */
	struct log_event events[LOG_EVENTS_MAX];
	unsigned int nevents;
	struct log_target *targets;
	size_t ntargets;
};

/* write.c */
void libpmc_log_lock(void);
void libpmc_log_unlock(void);

/* write-thread.c */
void *libpmc_run_writer(void *arg);
void libpmc_unmap_rings(struct log_writer *writer);

/* write-events.c */
uint32_t libpmc_log_fields(uint32_t fields, uint32_t flags);
pmc_id_t libpmc_log_choose_id(const struct pmc_op_pmcallocate *op,
			      const struct pmc_event_config *event, const char *name, pmc_id_t id);
int libpmc_log_add_group(const struct pmc_op_pmcallocate *op, const struct pmc_event_config *events,
			 const char *const *names, pmc_id_t leader);
void libpmc_log_add_target(pmc_id_t leader, pid_t pid, uint32_t flags);
void libpmc_log_remove(pmc_id_t log_id, pmc_id_t id);
void libpmc_log_describe_all(void);
void libpmc_log_forget_unused(void);

/* write-file.c */
int libpmc_output_open(struct log_output *output, int fd);
void libpmc_output_prepare(struct log_output *output, uint64_t regs);
void libpmc_output_records(struct log_output *output, const void *records, size_t size);
void libpmc_output_end_round(struct log_output *output, uint64_t regs);
void libpmc_output_finish(struct log_output *output, uint64_t regs);
void libpmc_output_close(struct log_output *output);

/* write-tasks.c; they write to @out what the driver would have, had it been there. */
void libpmc_describe_task(FILE *out, pid_t pid, bool descendants);
void libpmc_describe_all_tasks(FILE *out);
void libpmc_describe_kernel(FILE *out);
bool libpmc_is_before_exec(pid_t pid);

/* write-build-id.c */
void libpmc_add_build_id(struct log_mmap2 *record, uint64_t mapped_at);
void libpmc_add_kernel_build_id(struct log_mmap2 *record, const char *notes_path);

/* Writes @head, whose header has its own size, then @name padded, then @trailer if not NULL. */
void libpmc_put_record(FILE *out, struct perf_event_header *head, const char *name,
		       const struct log_trailer *trailer);

#endif
