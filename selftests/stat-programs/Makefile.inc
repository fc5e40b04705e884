# SPDX-License-Identifier: GPL-2.0-only
# What the suites of `pmcctl stat` measure. They use libpmc.so, where markers cost most.

STAT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/stat-programs/*.c))
STAT_RECIPES := $(addprefix $(BUILD)/selftests/stat-programs/,parse snippet)
STAT_LOCALE := $(BUILD)/selftests/stat-programs/locales/de_DE

programs: $(STAT_PROGRAMS) $(STAT_RECIPES) $(STAT_LOCALE)

$(STAT_LOCALE):
	@mkdir -p $(@D)
	localedef -i de_DE -f ISO-8859-1 $@

# The programs of docs/recipes.md, each of which starts with its name.
$(STAT_RECIPES:=.c): docs/recipes.md
	@mkdir -p $(@D)
	sed -n '\|^/\* $(@F) \*/|,/^```/{/^```/!p}' $< >$@

link_stat_program = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD) -lpmc \
	-Wl,-rpath,'$$ORIGIN/../..' -MF $@.d -o $@

$(STAT_PROGRAMS): $(BUILD)/%: %.c $(BUILD)/libpmc.so
	@mkdir -p $(@D)
	$(link_stat_program)

$(STAT_RECIPES): %: %.c $(BUILD)/libpmc.so
	$(link_stat_program)
