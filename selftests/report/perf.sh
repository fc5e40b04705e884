# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# What `perf script` makes of pmc.data, as folded stacks.
folded_by_perf() {
	perf script -i pmc.data --no-inline -F comm,period,ip,sym | awk -v RS= -F '\n' '{
		split($1, head, " "); stack = head[1]
		for (i = NF; i > 1; i--) { split($i, frame, " "); sub(/@.*/, "", frame[2]); stack = stack ";" frame[2] }
		sum[stack] += head[2]
	} END { for (stack in sum) print stack, sum[stack] }' | sort
}
