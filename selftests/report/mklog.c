// SPDX-License-Identifier: GPL-2.0-only
/* usage: mklog <SCRIPT >LOG. synth.h describes the script. */
#include <stdio.h>
#include <stdlib.h>

#include "synth.h"

int main(void)
{
	char *script = NULL;
	struct bytes log;
	size_t size;

	if (getdelim(&script, &size, 0, stdin) < 0)
		return EXIT_FAILURE;
	log = synth_log(script);
	return fwrite(log.data, 1, log.size, stdout) != log.size || fflush(stdout);
}
