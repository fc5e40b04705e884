// SPDX-License-Identifier: MIT
/* Says why a name is unknown, and what may have been meant. */
#include "catalog.h"
#include "guess.h"

static int consider(const struct listing *listing, const struct target *target, void *guesses)
{
	(void)target;
	libpmc_guess(guesses, "", listing->name);
	for (int i = 0; i < listing->nmasks; i++)
		libpmc_guess(guesses, listing->name, listing->masks[i].name);
	return 0;
}

/* The name and its unit masks, without the modifiers after them. */
static struct word name_with_masks(const struct spec *spec)
{
	struct word name = spec->name;

	for (int i = 0; i < spec->nterms; i++) {
		const struct term *term = &spec->terms[i];

		if (!term->after_colon || term->whole.text != word_end(name) + 1 ||
		    libpmc_is_modifier(term))
			break;
		name.length += 1 + term->whole.length;
	}
	return name;
}

int libpmc_unknown_event(const struct spec *spec, const struct target *target)
{
	struct guesses guesses = { .word = name_with_masks(spec) };
	const char *advice = "`pmcctl list` shows the names";
	const char *elsewhere = NULL;

	if (libpmc_walk(target, &(struct walker){ consider, &guesses }))
		return libpmc_fail(errno, "unknown event '%.*s'%s%s; %s", guesses.word.length,
				   guesses.word.text, guesses.n ? ", " : "",
				   libpmc_advice(&guesses, ""), pmc_error());
	if (!target->machine->out_ncore_types && !guesses.n)
		return libpmc_fail(EINVAL, "unknown event '%.*s' (%s); %s", guesses.word.length,
				   guesses.word.text, advice,
				   pmc_explain(target->machine->out_reason));

	libpmc_lock_catalog();
	if (!libpmc_pfm_knows(target))
		advice = "libpfm4 lacks this CPU; give its JSON with --events or PMC_EVENTS";
	else if (target->units == UNITS_ALL && target->machine->out_ncore_types)
		elsewhere = libpmc_pfm_find_elsewhere(spec, target);
	libpmc_unlock_catalog();

	advice = libpmc_advice(&guesses, advice);
	if (elsewhere)
		return libpmc_refuse(spec, EINVAL, "this CPU (%s) lacks it, though %s has it; %s",
				     libpmc_model(target)->name, elsewhere, advice);
	return libpmc_fail(EINVAL, "unknown event '%.*s'; %s", guesses.word.length,
			   guesses.word.text, advice);
}
