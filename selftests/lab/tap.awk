# SPDX-License-Identifier: GPL-2.0-only
# Judges one suite's TAP. Prints "pass", "fail REASON" or "skip CASE" for each result, and a
# further "fail REASON" for each thing wrong with the run as a whole.
# The variable status is the program's exit status, or empty if it never ended.

BEGIN { plan = -1 }

/^1\.\.[0-9]+/ {
	plans++
	plan = substr($1, 4) + 0
	if (plan == 0 && toupper($0) ~ /# *SKIP/) {
		skipped_whole = 1
		print "skip *"
	}
}

/^Bail out!/ {
	failed++
	print "fail " $0
}

/^(not )?ok( |$)/ {
	results++
	name = $0
	sub(/^(not )?ok *[0-9]* *(- )?/, "", name)
	if ($1 == "not") {
		failed++
		print "fail " name
	} else if (toupper(name) ~ /# *(SKIP|XFAIL|TODO)/) {
		sub(/ *#.*/, "", name)
		print "skip " name
	} else {
		print "pass"
	}
}

END {
	if (status == "" || status == 137)
		print "fail did not finish: it hung, or was killed"
	else if (skipped_whole && !results && (status == 0 || status == 4))
		exit
	else if (!results)
		print "fail ran no test (exit status " status ")"
	else if (plans != 1)
		print "fail has " plans + 0 " plans"
	else if (plan != results)
		print "fail planned " plan " tests and ran " results
	else if (status != 0 && !failed)
		print "fail exit status " status
}
