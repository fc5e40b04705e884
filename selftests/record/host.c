// SPDX-License-Identifier: GPL-2.0-only
/* Runs code that was not there at its exec: `host LIBRARY`, or with no argument generated code. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int run_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*one_round)(void) = library ? dlsym(library, "one_round") : NULL;

	if (!one_round)
		return 1;
	one_round();
	return dlclose(library);
}

/* Prints the start and size of the code, as a JIT map has them. */
static int run_generated_code(void)
{
	static const unsigned char jump_to_itself[] = { 0xeb, 0xfe };
	void *code = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		return 1;
	memcpy(code, jump_to_itself, sizeof(jump_to_itself));
	printf("%lx %zx\n", (unsigned long)code, sizeof(jump_to_itself));
	fflush(stdout);
	((void (*)(void))code)();
	return 0;
}

int main(int argc, char **argv)
{
	return argc > 1 ? run_library(argv[1]) : run_generated_code();
}
