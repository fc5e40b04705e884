// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl list: searches the names and descriptions of events. */
#include <argp.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <pmc.h>

#include "lazy.h"
#include "names-options.h"
#include "pmcctl.h"

#define NAME_WIDTH 40

struct request {
	const char *model;
	const char *typed; /* the pattern */
	char *pattern;
	bool verbose, json;
	int printed;
};

/* As in a spec, it does not matter which separator is used. */
static char *unify_separators(char *text)
{
	for (char *p = text; (p = strpbrk(p, ".-: ")); p++)
		*p = '_';
	return text;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &request->model;
	else if (key == 'v')
		request->verbose = true;
	else if (key == 'j')
		request->json = true;
	else if (key == ARGP_KEY_ARG && request->typed)
		die("give one pattern, and quote it if it has spaces or a '*'");
	else if (key == ARGP_KEY_ARG)
		request->typed = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp parser = {
	.options =
		(const struct argp_option[]){
			{ "verbose", 'v', NULL, 0, "Show every unit mask, and the qualifiers", 0 },
			{ "json", 'j', NULL, 0, "Print a JSON array, with all that -v shows", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "[PATTERN]",
	.children = (const struct argp_child[]){ { .argp = &names_parser }, { 0 } },
	.doc = "Lists the events whose name or description holds PATTERN, in any case. "
	       "A pattern with * or ? must match a whole name.\v"
	       "Examples:\n"
	       "  pmcctl list tlb\n"
	       "  pmcctl list -v 'l2_rqsts*'\n"
	       "  pmcctl list --cpu amd64_fam19h_zen4 -j",
};

static bool holds(const struct request *request, const char *text, bool is_name)
{
	char *unified = unify_separators(must_have(strdup(text)));
	bool found;

	if (strpbrk(request->pattern, "*?"))
		found = is_name && !fnmatch(request->pattern, unified, FNM_CASEFOLD);
	else
		found = strcasestr(unified, request->pattern);
	free(unified);
	return found;
}

static bool mask_matches(const struct request *request, const struct pmc_event_info *event, int i)
{
	char name[PMC_SPEC_MAX];

	snprintf(name, sizeof(name), "%s.%s", event->name, event->masks[i].name);
	return holds(request, name, true) || holds(request, event->masks[i].description, false);
}

static const char *class_of(const struct pmc_event_info *event)
{
	if (event->subclass == PMC_SUBCLASS_CORE)
		return pmc_name_of_class(event->class_id);
	return event->subclass == PMC_SUBCLASS_L3 ? "L3" : "DF";
}

static void open_json_object(const char *name, const char *description)
{
	fputs("{\"name\": ", stdout);
	put_json_text(name, stdout);
	fputs(", \"description\": ", stdout);
	put_json_text(description, stdout);
}

static void print_json(const struct pmc_event_info *event)
{
	open_json_object(event->name, event->description);
	printf(", \"class\": \"%s\", \"qualifiers\": [", class_of(event));
	for (const char *p = event->qualifiers; *p; p += *p == ' ') {
		char *word = must_have(strndup(p, strcspn(p, " ")));

		fputs(p == event->qualifiers ? "" : ", ", stdout);
		put_json_text(word, stdout);
		p += strlen(word);
		free(word);
	}
	fputs("], \"umasks\": [", stdout);
	for (int i = 0; i < event->nmasks; i++) {
		fputs(i ? ", " : "", stdout);
		open_json_object(event->masks[i].name, event->masks[i].description);
		printf(", \"default\": %s}", event->masks[i].is_default ? "true" : "false");
	}
	fputs("]}", stdout);
}

static void print_line(const char *name, const char *class, const char *description)
{
	int padding = NAME_WIDTH - (int)strlen(name);

	put_text(name, stdout);
	printf("%*s %-4s ", padding > 0 ? padding : 0, "", class);
	put_text(description, stdout);
}

static void print_text(const struct request *request, const struct pmc_event_info *event,
		       bool by_itself)
{
	char name[PMC_SPEC_MAX];

	print_line(event->name, class_of(event), event->description);
	putchar('\n');
	/* Without -v, masks are shown only where they are why the event is. */
	for (int i = 0; i < event->nmasks; i++) {
		if (by_itself ? !request->verbose : !mask_matches(request, event, i))
			continue;
		snprintf(name, sizeof(name), "  %s.%s", event->name, event->masks[i].name);
		print_line(name, "", event->masks[i].description);
		puts(event->masks[i].is_default ? " (default)" : "");
	}
	if (request->verbose && *event->qualifiers)
		printf("  qualifiers: %s\n", event->qualifiers);
}

static int visit(const struct pmc_event_info *event, void *data)
{
	struct request *request = data;
	bool by_itself = holds(request, event->name, true) ||
			 holds(request, event->description, false);
	bool shown = by_itself;

	for (int i = 0; !shown && i < event->nmasks; i++)
		shown = mask_matches(request, event, i);
	if (!shown)
		return 0;
	if (request->json) {
		fputs(request->printed ? ",\n  " : "[\n  ", stdout);
		print_json(event);
	} else {
		print_text(request, event, by_itself);
	}
	request->printed++;
	return 0;
}

static int run_list(int argc, char **argv)
{
	struct request request = { 0 };

	parse_arguments(&parser, argc, argv, 0, &request);
	request.pattern = unify_separators(must_have(strdup(request.typed ? request.typed : "")));
	if (pmc_list_events(request.model, visit, &request)) {
		if (errno != ENOPKG)
			die("%s", pmc_error());
		complain("%s", pmc_error());
	}
	if (request.json)
		puts(request.printed ? "\n]" : "[]");
	else if (!request.printed)
		complain("no event matches; try a shorter pattern");
	free(request.pattern);
	return EXIT_SUCCESS;
}

SUBCOMMAND("list", run_list, "Search the names and descriptions of events");
