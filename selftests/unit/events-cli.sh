#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl encode and list, for named CPUs and event files, and a short run of the fuzzer.
root=$(dirname "$(readlink -f "$0")")/../..
# shellcheck source=selftests/lab/tests/support/tap.sh
. "$root/selftests/lab/tests/support/tap.sh"

build=${PMC_BUILD:-$root/build}
data=$root/selftests/events
linux=${PMC_LAB_CACHE:-/var/tmp/pmc-lab}/linux/tools/perf/pmu-events/arch/x86
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$build:$PATH

# gives EXPECTED ARGUMENT...: EXPECTED is as in selftests/events/specs.
gives() {
	local output status=0

	output=$(pmcctl encode "${@:2}" 2>&1) || status=$?
	echo "$output"
	if [[ $1 == '! '* ]]; then
		[[ $status == 125 && $output != *$'\n'* && $output =~ ${1#! } ]]
	else
		[[ $status == 0 && $output == "${*: -1} $1" ]]
	fi
}

lists_split_in_order() {
	[[ $(pmcctl encode --cpu skl 'cycles,usr,{r1,cpu/event=2,inv/},tsc' cs | cut -d' ' -f1 | xargs) == \
		'cycles,usr r1 cpu/event=2,inv/ tsc cs' ]]
}

list_searches() {
	pmcctl list --cpu skl load-retired.l3 | grep -F MEM_LOAD_RETIRED.L3_MISS &&
		pmcctl list --cpu coreduo 'speedstep freq' | grep EST_TRANS_FREQ &&
		pmcctl list --cpu core -v 'l2_ld*' | grep 'qualifiers:.*cachestate' &&
		pmcctl list --cpu skl tlb >"$scratch/found" && grep -i tlb "$scratch/found" &&
		! grep ^cycles "$scratch/found"
}

list_offers_only_what_can_count() {
	pmcctl list --cpu skl -j | jq -e 'map({(.name): .qualifiers}) | add |
		(.cycles | index("in_tx")) and (."ref-cycles" | index("in_tx") | not) and
		(add | index("in_tx_cp") | not)'
}

list_keeps_text_as_text() {
	local list=(pmcctl list --cpu skl --events "$data/perfmon.json")

	"${list[@]}" -j | jq -e '.[] | select(.name == "DEMO.STALLS").description | test("\"quotes\".*\u001b")' &&
		"${list[@]}" demo | grep -F '?[31m'
}

# saved FILTER...: the sample file reads the same after FILTER.
saved() {
	"$@" <"$data/perfmon.json" >"$scratch/saved.json" &&
		PMC_EVENTS=$scratch/saved.json gives 'IAP 0x148714a3' --cpu skl demo:stalls
}

# broken SED-SCRIPT REGEX
broken() {
	sed "$1" "$data/perfmon.json" >"$scratch/broken.json"
	gives "! $2" --cpu skl --events "$scratch/broken.json" cycles
}

every_linux_folder_loads() {
	local folder

	for folder in "$linux"/*/; do
		pmcctl encode --cpu skl --events "$folder" cycles || return
	done
}

without_libpfm4() {
	echo broken >"$scratch/libpfm.so.4"
	export LD_LIBRARY_PATH=$scratch
	gives 'IAP 0x300c4' --cpu skl branches && gives '! install.*libpfm4' --cpu skl uops_issued.any
}

fuzz() {
	local spec i=0

	mkdir "$scratch/corpus"
	while read -r _ spec _; do
		printf '%d%s' $((i % 5)) "$spec" >"$scratch/corpus/$i"
		i=$((i + 1))
	done < <(grep '^[a-z]' "$data/specs")
	"$build/selftests/events-fuzzer" -seed=1 -max_len=1100 -max_total_time="${FUZZ_SECONDS:-8}" \
		-artifact_prefix="$scratch/" "$scratch/corpus"
}

while read -r model spec expected; do
	check "$model $spec" gives "$expected" --cpu "$model" "$spec"
done < <(grep '^[a-z]' "$data/specs")
((tests)) || echo "Bail out! $data/specs has no events"
check 'a long spec' gives '! limit is 1024' --cpu skl "cycles,name=$(printf %01013d 0)"
check 'lists split in order' lists_split_in_order
check 'list searches' list_searches
check 'list offers only what can count' list_offers_only_what_can_count
check 'list keeps text as text' list_keeps_text_as_text
LIBPFM_VERBOSE=9 LIBPFM_DISABLED_PMUS=skl check "libpfm4's variables do nothing" \
	gives 'IAP 0x3010e' --cpu skl uops_issued.any

check 'a perfmon file' saved cat
check 'a BOM and CRLF' saved sed '1s/^/\xef\xbb\xbf/; s/$/\r/'
check 'UTF-16' saved iconv -t UTF-16
check 'other numbers' saved sed 's/"0xA3"/163/; s/"0x14"/" 0X014"/; s/"20"/20.0/; s/"1"/true/'
check 'bad JSON' broken '6s/,//' 'broken.json:7: not valid JSON'
check 'a bad number' broken 's/"0x01"/"one"/' "broken.json:18: UMask 'one'"
truncate -s 65M "$scratch/huge.json"
check 'a huge file' gives '! over 64 MiB' --events "$scratch/huge.json" cycles
check "Linux's folders" every_linux_folder_loads
while read -r model folder spec expected; do
	check "$folder $spec" gives "$expected" --cpu "$model" --events "$linux/$folder" "$spec"
done <<'END'
adl_glc alderlake ocr.demand_data_rd.any_response IAP 0x3012a 0x10001
adl_grt alderlake ocr.demand_data_rd.any_response IAP 0x301b7 0x10001
skl skylake frontend_retired.dsb_miss IAP 0x301c6 0x11
nhm nehalemep cpu_clk_unhalted.ref IAP 0x30300
skl skylake mem_trans_retired.load_latency_gt_4 ! PEBS
amd64_fam19h_zen4 amdzen4 ex_ret_ucode_instr K8 0x1000300c1
END
check 'the fuzzer finds nothing' fuzz
check 'without libpfm4' without_libpfm4
finish
