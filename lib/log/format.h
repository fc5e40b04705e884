/* SPDX-License-Identifier: MIT */
/*
 * The perf.data format, as far as our logs use it. Records of the kernel's types are
 * described in <linux/perf_event.h>, and end with the sample_id fields of their attr.
 *
 * Two of hwpmc's records have no counterpart there:
 *  - PROCEXIT and PROCCSW are PERF_RECORD_READ, the latter with PERF_RECORD_MISC_SWITCH_OUT.
 *  - USERDATA is a sample of a PERF_COUNT_SW_DUMMY attr, with the cookie as its IP.
 *
 * An attr's first id is the id of its PMC.
 */
#ifndef LIBPMC_LOG_FORMAT_H
#define LIBPMC_LOG_FORMAT_H

#include <stdint.h>

#include <linux/perf_event.h>

#define LOG_MAGIC   0x32454c4946524550ULL /* "PERFILE2" */
#define LOG_VERSION 2

/* The kernel's mapping has this name, followed by the symbol whose address is in pgoff. */
#define LOG_KERNEL_NAME "[kernel.kallsyms]"

struct log_section {
	uint64_t offset;
	uint64_t size;
};

/* In a pipe, records follow this at once. */
struct log_pipe_header {
	uint64_t magic;
	uint64_t size; /* of the header, which tells a pipe's from a file's */
};

struct log_file_header {
	uint64_t magic;
	uint64_t size;
	uint64_t attr_size; /* a perf_event_attr, then the log_section of its ids */
	struct log_section attrs;
	struct log_section data; /* a log_section for each feature follows it */
	struct log_section event_types;
	uint64_t features[4]; /* none until the log is closed */
};

/* A string in a feature is a 32-bit size, then that many bytes, padded with NULs. */
enum log_feature {
	LOG_FEATURE_BUILD_ID = 2,    /* log_build_id records */
	LOG_FEATURE_OSRELEASE = 4,   /* a string */
	LOG_FEATURE_ARCH = 6,	     /* a string */
	LOG_FEATURE_CPUID = 9,	     /* a string */
	LOG_FEATURE_EVENT_DESC = 12, /* u32 n, attr size; n times: attr, u32 ids, name, ids */
};

/* Records that the writer adds. They have no sample_id fields. */
enum log_record_type {
	LOG_RECORD_ATTR = 64,	      /* a perf_event_attr, then its ids */
	LOG_RECORD_TRACING_DATA = 66, /* a 32-bit size; that many bytes follow the record */
	LOG_RECORD_BUILD_ID = 67,
	/* Nothing after this is older than any record before the previous one. */
	LOG_RECORD_FINISHED_ROUND = 68,
	LOG_RECORD_AUXTRACE = 71, /* a 64-bit size; that many bytes follow the record */
	LOG_RECORD_EVENT_UPDATE = 78,
	LOG_RECORD_FEATURE = 80, /* a 64-bit enum log_feature, then the feature */
	LOG_RECORD_COMPRESSED = 81,
	LOG_RECORD_COMPRESSED2 = 83,
};

#define LOG_MISC_BUILD_ID_SIZE 0x8000 /* without it, the id is padded to 20 bytes */

struct log_build_id {
	struct perf_event_header header;
	int32_t pid;
	uint8_t id[20];
	uint8_t size;
	uint8_t reserved[3];
	char path[];
};

#define LOG_EVENT_UPDATE_NAME 2

struct log_event_update {
	struct perf_event_header header;
	uint64_t type;
	uint64_t id;
	char name[];
};

/* PERF_RECORD_MMAP, where the path follows, and the start of PERF_RECORD_MMAP2. */
struct log_mmap {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t start, size, pgoff;
};

struct log_mmap2 {
	struct log_mmap map;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			uint8_t build_id_size;
			uint8_t reserved[3];
			uint8_t build_id[20];
		};
	};
	uint32_t prot, flags;
	char path[];
};

struct log_comm {
	struct perf_event_header header;
	int32_t pid, tid;
	char name[];
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT */
struct log_task {
	struct perf_event_header header;
	int32_t pid, ppid, tid, ptid;
	uint64_t time;
};

struct log_lost {
	struct perf_event_header header;
	uint64_t id, lost;
};

/* PERF_RECORD_THROTTLE and PERF_RECORD_UNTHROTTLE */
struct log_throttle {
	struct perf_event_header header;
	uint64_t time, id, stream_id;
};

#endif
