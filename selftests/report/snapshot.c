// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: [SINGLE_STEP=1] snapshot SAMPLES STACK-BYTES COMMAND...
 *
 * Samples a busy command's registers and stack with ptrace, so that tests of unwinding need
 * neither a PMU nor perf_event. Prints a script for mklog.
 */
#include <err.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define USER32_CS   0x23
#define START_UP_NS 150000000 /* of CPU time, to get past the dynamic linker */

static void print_hex(const void *bytes, size_t size)
{
	putchar(' ');
	for (size_t i = 0; i < size; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it loses a word's bytes. */
		printf("%02x", ((const unsigned char *)bytes)[i]);
}

/* perf finds the unwind tables through the mappings that are not executable. */
static void print_mappings(pid_t pid)
{
	unsigned long start, end, offset, inode;
	char line[4200], rights[5];
	FILE *maps;
	int path;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	maps = fopen(line, "r");
	if (!maps)
		err(1, "%s", line);
	while (fgets(line, sizeof(line), maps))
		if (sscanf(line, "%lx-%lx %4s %lx %*s %lu %n", &start, &end, rights, &offset,
			   &inode, &path) == 5 &&
		    line[path])
			printf("%s %d %#lx %#lx %#lx inode=%lu %s",
			       rights[2] == 'x' ? "map" : "data", pid, start, end - start, offset,
			       inode, line + path);
	fclose(maps);
}

static void print_sample(pid_t pid, const struct user_regs_struct *r, size_t size)
{
	/* In the order of <asm/perf_regs.h>. */
	const uint64_t registers[] = { r->rax, r->rbx, r->rcx,	  r->rdx, r->rsi, r->rdi, r->rbp,
				       r->rsp, r->rip, r->eflags, r->cs,  r->ss,  r->r8,  r->r9,
				       r->r10, r->r11, r->r12,	  r->r13, r->r14, r->r15 };
	char stack[16384];
	struct iovec here = { stack, size < sizeof(stack) ? size : sizeof(stack) };
	struct iovec there = { (void *)r->rsp, here.iov_len };
	ssize_t copied = process_vm_readv(pid, &here, 1, &there, 1, 0);

	if (copied < 0)
		err(1, "cannot copy the stack");
	printf("stack %d %d %#llx", pid, r->cs == USER32_CS ? 32 : 64, r->rip);
	print_hex(registers, sizeof(registers));
	print_hex(stack, copied);
	putchar('\n');
}

static void wait_for_cpu_time(pid_t pid, int64_t nanoseconds)
{
	struct timespec used = {};
	clockid_t clock;

	while (used.tv_sec * 1000000000LL + used.tv_nsec < nanoseconds) {
		usleep(500);
		if (waitpid(pid, NULL, WNOHANG) || clock_getcpuclockid(pid, &clock) ||
		    clock_gettime(clock, &used))
			errx(1, "the command ended early");
	}
}

static void advance(pid_t pid)
{
	if (getenv("SINGLE_STEP")) {
		ptrace(PTRACE_SINGLESTEP, pid, 0, 0);
		return;
	}
	ptrace(PTRACE_CONT, pid, 0, 0);
	usleep(500);
	ptrace(PTRACE_INTERRUPT, pid, 0, 0);
}

int main(int argc, char **argv)
{
	struct user_regs_struct registers;
	pid_t pid;

	if (argc < 4)
		errx(1, "usage: snapshot SAMPLES STACK-BYTES COMMAND...");
	pid = fork();
	if (!pid) {
		if (freopen("/dev/null", "w", stdout))
			execvp(argv[3], argv + 3);
		err(1, "%s", argv[3]);
	}
	wait_for_cpu_time(pid, START_UP_NS);
	if (ptrace(PTRACE_SEIZE, pid, 0, PTRACE_O_EXITKILL)) {
		kill(pid, SIGKILL);
		err(1, "cannot trace %s", argv[3]);
	}
	printf("event 1 cycles chain stack\nexec %d %.15s\n", pid, basename(argv[3]));
	print_mappings(pid);
	ptrace(PTRACE_INTERRUPT, pid, 0, 0);
	for (long left = strtol(argv[1], NULL, 0); left > 0; left--) {
		if (waitpid(pid, NULL, 0) < 0 || ptrace(PTRACE_GETREGS, pid, 0, &registers))
			err(1, "cannot stop %s", argv[3]);
		print_sample(pid, &registers, strtoul(argv[2], NULL, 0));
		advance(pid);
	}
	return EXIT_SUCCESS;
}
