# SPDX-License-Identifier: GPL-2.0-only
# One parser for the output of `perf stat` and of `pmcctl stat`, with -x, or -j. It prints how
# $ours differs from $perfs. $prefix names the fields before the value, and $slack is how far two
# counts may be apart.

def lines: split("\n")[] | select(test("^(#|$)") | not);

def record:
	if startswith("{") then fromjson else
		(($prefix | split(" ") - [""]) + ["counter-value", "unit", "event"]
			+ (if test("%") then ["variance"] else [] end)
			+ ["event-runtime", "pcnt-running", "metric-value", "metric-unit"]) as $keys
		| [$keys, split(",")] | transpose | map({(.[0] // "surplus"): .[1]}) | add
	end;

# A line with its numbers blanked out, or the order and types of its keys.
def shape:
	if startswith("{") then fromjson | to_entries | map("\(.key):\(.value | type)") | join(" ")
	else gsub("^ +"; " ") | gsub("(?<!\\.|[0-9])[0-9]+"; "9") | gsub("[0-9]"; "9") end;

def counted: select(test("<not counted>") | not);

# Over all intervals.
def totals:
	[lines | counted | record]
	| group_by([.cpu, .core, .die, .socket, .thread, ."aggregate-number", .event])
	| map({
		row: (.[0] | [.cpu, .core, .die, .socket, .thread, ."aggregate-number", .event]),
		count: (map(."counter-value" | tonumber? // 0) | add)
	});

# perf reads an interval's events one by one, and has no ratio if either had yet to count.
def shapes:
	[lines | record | select((."counter-value" | tonumber? // 0) == 0) | .interval // empty] as $idle
	| [lines | counted | select(record.interval | IN($idle[]) | not) | shape] | unique;

($ours | totals) as $a | ($perfs | totals) as $b
| if ($a | map(.count) | max // 0) < 100000 then "we counted next to nothing: \($a)"
  elif ($ours | shapes) != ($perfs | shapes) then "\($ours | shapes) against \($perfs | shapes)"
  elif ($a | map(.row)) != ($b | map(.row)) then "other rows: \($a) against \($b)"
  else [$a, $b] | transpose[] | select((.[0].count - .[1].count | fabs) > $slack) | "\(.)"
  end
