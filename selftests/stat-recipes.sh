#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs each recipe of docs/recipes.md as it stands there, and checks what it prints.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

cp loop app
cp loop old
cp long new
cp -r "${programs%/selftests/*}/libexec" .
ln -s "$programs"/{parse,snippet} .

# recipe NUMBER REGEX...
recipe() {
	local pattern

	run bash -ec "$(sed -n "/^## $1\. /,/^## /{/^\`\`\`sh/,/^\`\`\`/{/^\`\`\`/!p}}" \
		"$selftests/../docs/recipes.md")"
	expect_equal 0 "$status"
	for pattern in "${@:2}"; do
		expect_match "$pattern" "$stderr"
	done
}

ipc() { recipe 1 '0\.[45][0-9] +insn per cycle'; }
ci_gate() { recipe 2 "$loop_instructions +instructions:u +0.000% +within the limit of 1%"; }
a_against_b() { recipe 3 'cycles:u +\+1899\.996%[^a-z]+more'; }
each_core() { recipe 5 'S0-D0-C0 +[0-9]+ +[0-9]+ +instructions' 'CPU1 +[0-9]+ +r00c0'; }
regions() { recipe 8 $'\n line +1000 +[0-9]+ ' $'\n file +1 +[0-9]+ '; }
a_snippet() { recipe 9 $'\n add +100 +100[0-9]{3} '; }

a_live_service() {
	start_service 4
	PID=$service recipe 4 '^# +time' '(instructions.*){3}'
}

flame_graph() {
	recipe 6 'wrote [1-9][0-9]* samples'
	expect_match '<svg.*<title>_start' "$(<cpu.svg)"
}

topdown() {
	case $LAB_CPU in
	skylake | zen4) recipe 7 '[0-9] % +tma_backend_bound' ;;
	*) recipe 7 '<not supported> +tma_backend_bound' ;;
	esac
}

bandwidth() {
	case $LAB_CPU in
	nehalem | westmere | zen2) recipe 10 '[0-9] +dram_bandwidth' ;;
	*) recipe 10 '<not supported> +dram_bandwidth' '[0-9] +miss_MBps' ;;
	esac
}

for job in ipc ci_gate a_against_b a_live_service each_core flame_graph topdown regions \
	a_snippet bandwidth; do
	run_case $job pmu root lab
done
finish
