// SPDX-License-Identifier: GPL-2.0-only
/* Finding out what keeps the driver from counting. */
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "info.h"

#define SIGNATURES_SETTING "/sys/module/module/parameters/sig_enforce"
#define LOCKDOWN_SETTING   "/sys/kernel/security/lockdown"

/* Empty if the file cannot be read. It lasts until the next call. */
static char *read_short_file(const char *path)
{
	static char text[64];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);

	if (fd >= 0)
		close(fd);
	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[length > 0 ? length : 0] = '\0';
	return text;
}

const char *process_name(pid_t pid)
{
	const char *name;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	name = read_short_file(path);
	return *name ? name : "?";
}

int try_the_pmu(void)
{
	pmc_id_t id;

	if (pmc_allocate("instructions", PMC_MODE_TC, 0, PMC_CPU_ANY, &id, 0))
		return errno;
	must(pmc_release(id));
	return 0;
}

/* What the descriptor at @path has to do with perf_event, if anything. */
static const char *perf_use(const char *path)
{
	char target[32] = "";

	if (readlink(path, target, sizeof(target) - 1) < 0)
		return NULL;
	if (!strcmp(target, "anon_inode:[perf_event]"))
		return "has perf events open";
	/* KVM gives a guest its counters through perf events that have no descriptor. */
	return strcmp(target, "anon_inode:kvm-vm") ? NULL : "runs a guest, which may be counting";
}

void print_perf_users(void)
{
	glob_t found = { 0 };
	pid_t last = 0;

	puts("\nUsers of perf_event");
	glob("/proc/[0-9]*/fd/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t pid = strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		const char *use = pid == last ? NULL : perf_use(found.gl_pathv[i]);

		if (!use)
			continue;
		fputs("  ", stdout);
		put_text(process_name(pid), stdout);
		printf(", pid %d, %s\n", pid, use);
		last = pid;
	}
	globfree(&found);
	if (geteuid())
		puts("  (run as root to see other users' processes)");
	else if (!last)
		puts("  no process here: the watchdog, BPF, a module or another container");
}

/* Secure Boot brings one of these about, according to the distribution. */
static bool modules_must_be_signed(void)
{
	const char *lockdown = read_short_file(LOCKDOWN_SETTING);

	return (*lockdown && !strstr(lockdown, "[none]")) ||
	       *read_short_file(SIGNATURES_SETTING) == 'Y';
}

void print_signing_advice(void)
{
	if (!access("/sys/module/pmc", F_OK) || !modules_must_be_signed())
		return;
	puts("\nThis kernel loads only signed modules, as under Secure Boot. If modprobe says\n"
	     "that the key was rejected, enrol the key that DKMS signs with, and reboot:\n"
	     "  sudo mokutil --import /var/lib/dkms/mok.pub\n"
	     "On Ubuntu the key is /var/lib/shim-signed/mok/MOK.der.");
}
