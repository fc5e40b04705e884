# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bash completion for pmcctl. It asks pmcctl for its subcommands, options, events and metrics.

# _pmcctl_offer PREFIX WORD: completes WORD from the lines of standard input, in any case.
_pmcctl_offer() {
	local candidate

	while read -r candidate _; do
		[[ $candidate && ${candidate,,} == "${2,,}"* ]] && COMPREPLY+=("$1$candidate")
	done
	return 0
}

# _pmcctl_offer_in_list WORD: likewise, for the last item of a list with commas and braces.
_pmcctl_offer_in_list() {
	local item=${1##*[,\{]}

	_pmcctl_offer "${1%"$item"}" "$item"
}

# _pmcctl_value PROGRAM OPTION WORD: offers the values of OPTION that this machine has.
_pmcctl_value() {
	case $2 in
	-e | --event)
		# Unit masks are many, so they come only after their event's name and a dot.
		if [[ ${3##*,} == *.* ]]; then
			_pmcctl_offer_in_list "$3" < <("$1" list -v 2>/dev/null)
		else
			_pmcctl_offer_in_list "$3" < <("$1" list 2>/dev/null)
		fi
		;;
	-M | --metrics)
		_pmcctl_offer_in_list "$3" < <("$1" stat -M list 2>/dev/null |
			awk '{ print $1; print $2 }' | sort -u)
		;;
	-p | --pid)
		_pmcctl_offer_in_list "$3" < <(cd /proc && compgen -G '[0-9]*')
		;;
	-t | --tid)
		_pmcctl_offer_in_list "$3" < <(compgen -G '/proc/[0-9]*/task/*' | sed 's|.*/||')
		;;
	esac
}

# _pmcctl_takes_value HELP OPTION: argp's help has "-e, --event=EVENTS".
_pmcctl_takes_value() {
	[[ $2 == -?* && ($1 == *" $2="* || $1 =~ \ "$2",\ --[a-z-]+=) ]]
}

# _pmcctl_takes_file HELP OPTION
_pmcctl_takes_file() {
	[[ $1 =~ \ "$2"(,\ --[a-z-]+)?=(FILE|FOLDER|COMMAND) ]]
}

# Bash hands over "--event=x" as three words.
_pmcctl_words() {
	local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} option='' help i

	help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ {2,6}-')
	for ((i = 2; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		= | :) option=${option:-joined} ;;
		--) break ;;
		*)
			if [[ $option ]]; then
				option=
			elif _pmcctl_takes_value "$help" "${COMP_WORDS[i]}"; then
				option=${COMP_WORDS[i]}
			elif [[ ${COMP_WORDS[i]} != -* && ${COMP_WORDS[1]} =~ ^(stat|record|top)$ ]]; then
				return
			fi
			;;
		esac
	done

	if ((i < COMP_CWORD - 1)); then
		return
	elif [[ $option ]]; then
		[[ $option == joined ]] || _pmcctl_takes_file "$help" "$option" ||
			compopt +o default 2>/dev/null
		# The events and tasks of a report are its log's.
		[[ ${COMP_WORDS[1]} == report ]] || _pmcctl_value "$program" "$option" "${word#=}"
	elif [[ $word == -* ]] && ((i == COMP_CWORD)); then
		_pmcctl_offer '' "$word" < <(grep -oP '^ +(-., )?\K--[\w-]+' <<<"$help")
	elif [[ ${COMP_WORDS[1]} =~ ^(stat|record|top)$ && $word != */* ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$word")
	elif [[ ${COMP_WORDS[1]} =~ ^(list|encode)$ ]]; then
		_pmcctl_value "$program" --event "$word"
	fi
}

_pmcctl() {
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_pmcctl_offer '' "${COMP_WORDS[1]}" < <("${COMP_WORDS[0]}" --help | grep '^  [a-z]')
	else
		_pmcctl_words
	fi
	return 0
}

complete -o default -F _pmcctl pmcctl
