// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing a baseline. */
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "baseline.h"
#include "lazy.h"

#define FORMAT		"pmcctl-baseline"
#define VERSION		1
#define EVENT_FIELDS	"{s:s, s:s, s:s, s:s, s:I}"
#define BYTE_ORDER_MARK 0xef

/* Jansson refuses the mark that Windows editors put first. */
static void skip_byte_order_mark(FILE *file)
{
	int first = getc(file);

	if (first != BYTE_ORDER_MARK || getc(file) != 0xbb || getc(file) != 0xbf)
		ungetc(first, file);
}

static json_t *load(const char *path)
{
	FILE *file = fopen(path, "re");
	json_error_t error;
	json_t *root;

	if (!file)
		die("cannot read the baseline '%s': %m; make one with --save", path);
	skip_byte_order_mark(file);
	root = JANSSON(json_loadf)(file, JSON_REJECT_DUPLICATES, &error);
	if (ferror(file))
		die("cannot read the baseline '%s': %m", path);
	if (!root)
		die("%s:%d: not JSON in UTF-8: %s; make a baseline with --save", path, error.line,
		    error.text);
	fclose(file);
	return root;
}

static void check_version(json_t *root, const char *path)
{
	const char *format = "";
	int version = 0;

	JANSSON(json_unpack)(root, "{s:s}", "format", &format);
	if (strcmp(format, FORMAT) != 0)
		die("'%s' is not a baseline; make one with --save", path);
	if (JANSSON(json_unpack)(root, "{s:i}", "version", &version))
		die("%s: its version is missing or not an integer; save it again", path);
	if (version != VERSION)
		die("'%s' has version %d, and this pmcctl reads version %d; save it again", path,
		    version, VERSION);
}

static void read_event(struct baseline *baseline, json_t *object)
{
	struct saved_event *event = &baseline->events[baseline->n++];
	json_error_t error;
	json_int_t count;

	if (JANSSON(json_unpack_ex)(object, &error, 0, EVENT_FIELDS, "name", &event->name, "spec",
				    &event->spec, "encoding", &event->encoding, "rings",
				    &event->rings, "count", &count))
		die("%s: event %d: %s; save it again", baseline->path, baseline->n, error.text);
	if (count < 0 || !*event->name)
		die("%s: event %d has no name or a negative count; save it again", baseline->path,
		    baseline->n);
	event->count = count;
	event->limit = -1;
}

/* The strings stay in the document, which is never freed. */
void baseline_read(struct baseline *baseline, const char *path)
{
	json_t *root = load(path), *events;
	json_error_t error;
	size_t n;

	*baseline = (struct baseline){ .path = path };
	check_version(root, path);
	if (JANSSON(json_unpack_ex)(root, &error, 0, "{s:s, s:o}", "cpu", &baseline->cpu, "events",
				    &events))
		die("%s: %s; save it again", path, error.text);
	n = JANSSON(json_array_size)(events);
	if (!n)
		die("%s: it has no list of events; save it again", path);
	baseline->events = must_have(calloc(n, sizeof(*baseline->events)));
	for (size_t i = 0; i < n; i++)
		read_event(baseline, JANSSON(json_array_get)(events, i));
}

static json_t *to_json(const struct baseline *baseline, char **command, int runs)
{
	json_t *events = must_have(JANSSON(json_array)());
	json_t *words = must_have(JANSSON(json_array)());

	for (const struct saved_event *e = baseline->events; e < baseline->events + baseline->n;
	     e++)
		if (JANSSON(json_array_append_new)(events,
						   JANSSON(json_pack)(EVENT_FIELDS, "name", e->name,
								      "spec", e->spec, "encoding",
								      e->encoding, "rings",
								      e->rings, "count",
								      (json_int_t)e->count)))
			die("cannot save the event '%s': its name is not UTF-8", e->name);
	for (; command && *command; command++)
		JANSSON(json_array_append_new)(words, json_from_text(*command));
	return must_have(JANSSON(json_pack)("{s:s, s:i, s:s, s:o, s:i, s:o}", "format", FORMAT,
					    "version", VERSION, "cpu", baseline->cpu, "command",
					    words, "runs", runs, "events", events));
}

/* That of the file it replaces, or of a new one. */
static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

/* A symbolic link stays, and its target is replaced. The caller frees the result. */
static char *final_path(const char *path)
{
	return realpath(path, NULL) ?: must_have(strdup(path));
}

void baseline_check_writable(const char *path)
{
	char *final = final_path(path);
	struct stat status;

	if (!*path || (!stat(path, &status) && !S_ISREG(status.st_mode)))
		die("cannot save to '%s': it is not a regular file", path);
	if (access(dirname(final), W_OK | X_OK))
		die("cannot save to '%s': %m", path);
	free(final);
}

/* The old file stays whole until the new one is. */
void baseline_write(const struct baseline *baseline, char **command, int runs)
{
	json_t *root = to_json(baseline, command, runs);
	char *final = final_path(baseline->path), temporary[PATH_MAX + 8];
	int fd;

	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", final);
	fd = mkstemp(temporary);
	if (fd < 0)
		die("cannot save to '%s': %m", baseline->path);
	if (fchmod(fd, mode_for(final)) || JANSSON(json_dumpfd)(root, fd, JSON_INDENT(2)) ||
	    write(fd, "\n", 1) != 1 || fsync(fd) || close(fd) || rename(temporary, final)) {
		int error = errno;

		unlink(temporary);
		die("cannot save to '%s': %s", baseline->path, strerror(error));
	}
	JANSSON(json_delete)(root);
	free(final);
}
