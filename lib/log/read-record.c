// SPDX-License-Identifier: MIT
/* Turns perf_event records into pmclog events. */
#include <stdio.h>

#include "read.h"

/* How many records after an exec are searched for the program's mapping. */
#define EXEC_LOOKAHEAD 1024

#define copy_string(array, text) snprintf(array, sizeof(array), "%s", text)

static bool is_mapping(const struct perf_event_header *header)
{
	return (header->type == PERF_RECORD_MMAP || header->type == PERF_RECORD_MMAP2) &&
	       !(header->misc & PERF_RECORD_MISC_MMAP_DATA);
}

bool libpmc_record_is_event(const struct perf_event_header *header)
{
	int mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_READ:
	case PERF_RECORD_LOST:
	case PERF_RECORD_THROTTLE:
		return true;
	default:
		return is_mapping(header) && mode != PERF_RECORD_MISC_GUEST_KERNEL &&
		       mode != PERF_RECORD_MISC_GUEST_USER;
	}
}

static struct cursor cursor_on(const struct log_record *record)
{
	return (struct cursor){ .at = (const char *)record->header, .left = record->header->size };
}

static const char *parse_mapping(const struct log_record *record, struct cursor *c,
				 struct log_mmap2 *mapping)
{
	*mapping = (struct log_mmap2){};
	cursor_copy(c, mapping,
		    record->header->type == PERF_RECORD_MMAP2 ? sizeof(*mapping) :
								sizeof(mapping->map));
	return cursor_string(c);
}

static void decode_mapping(const struct log_reader *r, const struct log_record *record,
			   struct cursor *c, struct pmclog_ev *ev)
{
	struct pmclog_ev_map_in *mi = &ev->pl_u.pl_mi;
	struct pmclog_file_id *file = &mi->pl_file;
	struct log_mmap2 mapping;

	ev->pl_type = PMCLOG_TYPE_MAP_IN;
	copy_string(mi->pl_pathname, parse_mapping(record, c, &mapping));
	mi->pl_pid = mapping.map.pid;
	mi->pl_start = mapping.map.start;
	mi->pl_size = mapping.map.size;
	mi->pl_offset = mapping.map.pgoff;
	*file = (struct pmclog_file_id){};
	if (record->header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		c->overrun |= mapping.build_id_size > sizeof(mapping.build_id);
		file->pl_build_id_size = c->overrun ? 0 : mapping.build_id_size;
		memcpy(file->pl_build_id, mapping.build_id, file->pl_build_id_size);
	} else {
		file->pl_inode = mapping.inode;
		file->pl_generation = mapping.generation;
	}
	if (!file->pl_build_id_size)
		libpmc_catalog_build_id(&r->catalog, mi->pl_pathname, file);
}

/* An exec's record has only a short name. The first file that it maps is the program. */
static const char *program_of(const struct log_queue *q, pid_t pid, const char *name)
{
	for (size_t i = q->head; i < q->tail && i < q->head + EXEC_LOOKAHEAD; i++) {
		const struct log_record *record = &q->records[i];
		struct cursor c = cursor_on(record);
		struct log_mmap2 mapping;
		const char *path;

		if (!is_mapping(record->header))
			continue;
		path = parse_mapping(record, &c, &mapping);
		if (mapping.map.pid == pid && path[0] == '/' && path[1] != '/')
			return path;
	}
	return name;
}

static void decode_name(const struct log_reader *r, const struct log_record *record,
			struct cursor *c, struct pmclog_ev *ev)
{
	struct log_comm comm;
	const char *name;

	cursor_copy(c, &comm, sizeof(comm));
	name = cursor_string(c);
	if (comm.header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		ev->pl_type = PMCLOG_TYPE_PROCEXEC;
		ev->pl_u.pl_x = (struct pmclog_ev_procexec){ .pl_pid = comm.pid,
							     .pl_pmcid = record->attr->pmcid };
		copy_string(ev->pl_u.pl_x.pl_pcomm, name);
		copy_string(ev->pl_u.pl_x.pl_pathname, program_of(&r->queue, comm.pid, name));
	} else if (comm.pid == comm.tid) {
		ev->pl_type = PMCLOG_TYPE_PROC_CREATE;
		ev->pl_u.pl_pc = (struct pmclog_ev_proccreate){ .pl_pid = comm.pid };
		copy_string(ev->pl_u.pl_pc.pl_pcomm, name);
	} else {
		ev->pl_type = PMCLOG_TYPE_THR_CREATE;
		ev->pl_u.pl_tc = (struct pmclog_ev_threadcreate){ .pl_tid = comm.tid,
								  .pl_pid = comm.pid };
		copy_string(ev->pl_u.pl_tc.pl_tdname, name);
	}
}

static void decode_task(struct cursor *c, struct pmclog_ev *ev)
{
	struct log_task task;

	cursor_copy(c, &task, sizeof(task));
	if (task.header.type == PERF_RECORD_FORK && task.pid == task.tid) {
		/* perf marks those that it makes up for running processes: they inherit nothing. */
		bool made_up = task.header.misc & PERF_RECORD_MISC_FORK_EXEC;

		ev->pl_type = PMCLOG_TYPE_PROCFORK;
		ev->pl_u.pl_f = (struct pmclog_ev_procfork){ task.ppid, task.pid,
							     made_up ? 0 : task.ptid };
	} else if (task.header.type == PERF_RECORD_FORK) {
		ev->pl_type = PMCLOG_TYPE_THR_CREATE;
		ev->pl_u.pl_tc = (struct pmclog_ev_threadcreate){ .pl_tid = task.tid,
								  .pl_pid = task.pid,
								  .pl_oldtid = task.ptid };
	} else if (task.pid == task.tid) {
		ev->pl_type = PMCLOG_TYPE_SYSEXIT;
		ev->pl_u.pl_se.pl_pid = task.pid;
	} else {
		ev->pl_type = PMCLOG_TYPE_THR_EXIT;
		ev->pl_u.pl_te.pl_tid = task.tid;
	}
}

/* The PMC that a record's body names, else the one in its trailer. */
static pmc_id_t pmc_of(const struct log_reader *r, const struct log_record *record, uint64_t id)
{
	const struct log_attr *named = libpmc_catalog_attr(&r->catalog, id);

	return (named ? named : record->attr)->pmcid;
}

static void decode_count(const struct log_reader *r, const struct log_record *record,
			 struct cursor *c, struct pmclog_ev *ev)
{
	const uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	const uint64_t format = record->attr->attr.read_format;
	pmc_id_t pmcid = record->attr->pmcid;
	uint64_t value;
	pid_t pid, tid;

	cursor_take(c, 1, sizeof(*record->header));
	pid = cursor_u32(c);
	tid = cursor_u32(c);
	/* A group has its size here, and its leader's value after the times. */
	value = cursor_u64(c);
	cursor_take(c, __builtin_popcountll(format & times), sizeof(uint64_t));
	if (format & PERF_FORMAT_GROUP)
		value = cursor_u64(c);
	if (format & PERF_FORMAT_ID)
		pmcid = pmc_of(r, record, cursor_u64(c));

	if (record->header->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		ev->pl_type = PMCLOG_TYPE_PROCCSW;
		ev->pl_u.pl_c = (struct pmclog_ev_proccsw){ pid, tid, pmcid, value };
	} else {
		ev->pl_type = PMCLOG_TYPE_PROCEXIT;
		ev->pl_u.pl_e = (struct pmclog_ev_procexit){ pid, pmcid, value };
	}
}

static void decode_drop(const struct log_reader *r, const struct log_record *record,
			struct cursor *c, struct pmclog_ev *ev)
{
	struct log_throttle throttle;
	struct log_lost lost;

	ev->pl_type = PMCLOG_TYPE_DROPNOTIFY;
	if (record->header->type == PERF_RECORD_LOST) {
		cursor_copy(c, &lost, sizeof(lost));
		ev->pl_u.pl_dn = (struct pmclog_ev_dropnotify){ pmc_of(r, record, lost.id),
								PMCLOG_DROP_LOST, lost.lost };
	} else {
		cursor_copy(c, &throttle, sizeof(throttle));
		ev->pl_u.pl_dn = (struct pmclog_ev_dropnotify){ pmc_of(r, record, throttle.id),
								PMCLOG_DROP_THROTTLED, 0 };
	}
}

enum pmclog_state libpmc_record_decode(struct log_reader *r, const struct log_record *record,
				       struct pmclog_ev *ev)
{
	struct cursor c = cursor_on(record);

	if (record->header->type != PERF_RECORD_SAMPLE)
		c = cursor_split(&c, c.left - libpmc_record_trailer_size(record->attr));
	switch (record->header->type) {
	case PERF_RECORD_SAMPLE:
		libpmc_sample_decode(record, &c, ev);
		break;
	case PERF_RECORD_COMM:
		decode_name(r, record, &c, ev);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		decode_task(&c, ev);
		break;
	case PERF_RECORD_READ:
		decode_count(r, record, &c, ev);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_THROTTLE:
		decode_drop(r, record, &c, ev);
		break;
	default:
		decode_mapping(r, record, &c, ev);
	}
	if (c.overrun)
		return libpmc_log_damaged(r, record->offset, "a record's fields do not fit it");
	ev->pl_offset = record->offset;
	ev->pl_ts.tv_sec = record->time / 1000000000;
	ev->pl_ts.tv_nsec = record->time % 1000000000;
	ev->pl_data = record->header;
	ev->pl_len = record->header->size;
	return PMCLOG_OK;
}
