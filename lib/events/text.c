// SPDX-License-Identifier: MIT
/* Reads an event file's bytes, and makes them UTF-8. */
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"

#define FILE_MAX (64 << 20)

static int too_large(const char *path)
{
	return libpmc_fail(EFBIG, "%s: it is over %d MiB, so it is no event file", path,
			   FILE_MAX >> 20);
}

/* Reads to the end, as a pipe has no size. */
static int read_all(const char *path, int fd, char **bytes, size_t *size)
{
	size_t room = 0;
	ssize_t n;

	do {
		if (*size == room) {
			char *larger;

			room = room < FILE_MAX / 4 ? 4 * room + 65536 : FILE_MAX + 1;
			larger = realloc(*bytes, room);
			if (!larger)
				return libpmc_fail(ENOMEM, "%s: %m", path);
			*bytes = larger;
		}
		n = TEMP_FAILURE_RETRY(read(fd, *bytes + *size, room - *size));
		if (n < 0)
			return libpmc_fail(errno, "%s: %m", path);
		*size += n;
	} while (n && *size <= FILE_MAX);
	return n ? too_large(path) : 0;
}

static int read_file(const char *path, char **bytes, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), ret;
	struct stat status;

	if (fd < 0)
		return libpmc_fail(errno, "cannot open the event file %s: %m", path);
	if (!fstat(fd, &status) && status.st_size > FILE_MAX)
		ret = too_large(path);
	else
		ret = read_all(path, fd, bytes, size);
	close(fd);
	return ret;
}

static char *from_utf16(const char *path, char *bytes, size_t *size)
{
	size_t room = *size * 2, left = room;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	bool opened = (intptr_t)converter != -1;
	char *text = malloc(room), *end = text;

	if (!opened || !text || iconv(converter, &bytes, size, &end, &left) == (size_t)-1) {
		libpmc_fail(errno, "%s: cannot read it as UTF-16 (%m); save it as UTF-8", path);
		free(text);
		text = NULL;
	}
	if (opened)
		iconv_close(converter);
	*size = room - left;
	return text;
}

static bool starts(const char *bytes, size_t size, const char *mark)
{
	return size >= strlen(mark) && !memcmp(bytes, mark, strlen(mark));
}

char *libpmc_read_text(const char *path, size_t *size)
{
	char *bytes = NULL, *text = NULL;

	*size = 0;
	if (read_file(path, &bytes, size) || !bytes) {
		free(bytes);
		return NULL;
	}
	/* Windows marks the encoding in the first bytes. */
	if (starts(bytes, *size, "\xff\xfe") || starts(bytes, *size, "\xfe\xff")) {
		text = from_utf16(path, bytes, size);
		free(bytes);
		return text;
	}
	if (starts(bytes, *size, "\xef\xbb\xbf"))
		memset(bytes, ' ', 3);
	return bytes;
}
