# SPDX-License-Identifier: GPL-2.0-only
# Judges the output of bench/collect (the file `results`) by the rows of bench/targets (the
# input), for the `jobs` named and one `column` of targets. Prints the table as Markdown.

function load_results(    reason) {
	while ((getline < results) > 0) {
		if ($1 == "skip") {
			reason = $0
			sub(/^skip [^ ]+ /, "", reason)
			skipped[$2] = reason
		} else {
			figure[$1, $2, "best"] = $3
			figure[$1, $2, "mean"] = $4
			figure[$1, $2, "wrmsrs"] = $5
		}
	}
}

function grouped(number,    digits, tail) {
	digits = sprintf("%.0f", number)
	while (match(digits, /[0-9][0-9][0-9][0-9]$/)) {
		tail = "," substr(digits, RSTART + 1) tail
		digits = substr(digits, 1, RSTART)
	}
	return digits tail
}

function has(backend, kind) {
	return (backend, row, kind) in figure && figure[backend, row, kind] != "nan"
}

function cell(backend, kind) {
	return has(backend, kind) ? grouped(figure[backend, row, kind]) : ""
}

function ratio(kind,    share) {
	if (!has("pmc", kind) || !has("perf", kind) || figure["perf", row, kind] <= 0)
		return ""
	share = figure["pmc", row, kind] / figure["perf", row, kind]
	return sprintf(share < 0.1 ? "%.3f" : "%.2f", share)
}

function misses(kind, target) {
	if (target == "-" || !has("pmc", kind))
		return 0
	if (target ~ /i$/)
		return figure["pmc", row, kind] > target + 0
	return figure["pmc", row, kind] > target * figure["perf", row, kind]
}

function verdict(job, target, wrmsr_target, has_peer,    missed) {
	if (job in skipped)
		return "skipped: " skipped[job]
	if (!has("pmc", "mean") || (has_peer && !has("perf", "mean")))
		return "**FAILED**"
	# A run that was free for perf_event did not hold the operation.
	if (target ~ /[0-9]$/ && has("perf", "best") && figure["perf", row, "best"] <= 0)
		return "**FAILED**"
	if (misses("best", target))
		missed = missed ", best"
	if (misses("mean", target))
		missed = missed ", mean"
	# Half of one write is none, and a sample has to set its counter again.
	if (misses("wrmsrs", wrmsr_target) &&
	    !(figure["pmc", row, "wrmsrs"] == 1 && figure["perf", row, "wrmsrs"] == 1))
		missed = missed ", WRMSRs"
	if (missed)
		return "**MISSED**: " substr(missed, 3)
	return target == "-" ? "" : "met"
}

function shown(target) {
	if (target ~ /i$/)
		return grouped(target + 0) " instructions"
	return target == "-" ? "" : target
}

function figures(kind) {
	return cell("pmc", kind) " | " cell("perf", kind) " | " ratio(kind)
}

BEGIN {
	load_results()
	field["reference"] = 3
	field["lab"] = 4
	field["native"] = 5
	print "| Operation | Best: pmc | perf | ratio | Mean: pmc | perf | ratio | WRMSRs: pmc | perf |",
	      "Target | Verdict |"
	print "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|"
}

index(jobs, " " $2 " ") {
	row = $1
	target = $field[column]
	result = verdict($2, target, $6, $field["reference"] !~ /i$/)
	print "|", row, "|", figures("best"), "|", figures("mean"), "|", cell("pmc", "wrmsrs"), "|",
	      cell("perf", "wrmsrs"), "|", shown(target), "|", result, "|"
	total++
	bad += result ~ /^\*/
}

END {
	printf "\n%d of %d rows missed a target or failed.\n", bad, total
	exit (bad > 0)
}
