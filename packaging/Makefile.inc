# SPDX-License-Identifier: GPL-2.0-only
# Installing, removing and packaging. See docs/install.md.

# udev and systemd read no PREFIX but /usr, and dkms reads only /usr/src.
SYSTEMDIR ?= $(if $(filter /usr,$(PREFIX)),/usr/lib,/etc)
DKMSDIR := /usr/src/pmc-$(VERSION)
MANDIR ?= $(PREFIX)/share/man

# Each word would be taken for a path of its own, by `rm` too.
ifneq ($(word 2,x$(DESTDIR)$(PREFIX)$(LIBDIR)$(MANDIR)$(SYSTEMDIR)x),)
$(error DESTDIR, PREFIX and the other installation folders cannot contain spaces)
endif

LIBRARY := $(SONAME).$(VERSION)
MODULE_SOURCES := Kbuild VERSION include/uapi/linux/pmc.h driver/features.sh \
	$(wildcard driver/*.[ch] driver/*/*.[ch])

# The files that are copied as they are, each as SOURCE:DESTINATION.
USER_COPIES := $(BUILD)/libpmc.a:$(LIBDIR)/libpmc.a $(BUILD)/$(SONAME):$(LIBDIR)/$(LIBRARY) \
	$(foreach file,$(wildcard include/*.h include/sys/*.h),$(file):$(PREFIX)/$(file)) \
	include/uapi/linux/pmc.h:$(PREFIX)/include/linux/pmc.h \
	$(foreach file,$(wildcard docs/man/*.[1-8]), \
		$(file):$(MANDIR)/$(subst .,man,$(suffix $(file)))/$(notdir $(file)))
SYSTEM_COPIES := packaging/udev.rules:$(SYSTEMDIR)/udev/rules.d/60-pmc.rules \
	packaging/modules-load.conf:$(SYSTEMDIR)/modules-load.d/pmc.conf \
	packaging/sysusers.conf:$(SYSTEMDIR)/sysusers.d/pmc.conf

destinations = $(foreach pair,$(1),$(lastword $(subst :, ,$(pair))))
USER_FILES := $(call destinations,$(USER_COPIES)) \
	$(addprefix $(LIBDIR)/,$(SONAME) libpmc.so pkgconfig/libpmc.pc) \
	$(addprefix $(PREFIX)/,bin/pmcctl libexec/pmc/pmcctl-profile \
		share/bash-completion/completions/pmcctl)
# Folders that a system has only if something needs them, the inner ones first.
USER_FOLDERS := $(LIBDIR)/pkgconfig $(addprefix $(MANDIR)/man,1 3 4) \
	$(addprefix $(PREFIX)/,include/linux include/sys libexec/pmc libexec \
		share/bash-completion/completions share/bash-completion)

copy = printf '%s\n' $(1) | while IFS=: read -r from to; do \
	install -D -m 644 "$$from" "$(DESTDIR)$$to" || exit; done
system = $(if $(DESTDIR),,packaging/system $(1))

.PHONY: install install-user install-module uninstall uninstall-user dist deb

# In this order, so that nothing is copied where the module cannot follow.
install:
	$(call system,check)
	$(MAKE) --no-print-directory all
	$(call system,deactivate)
	$(MAKE) --no-print-directory install-user install-module
	$(call system,activate $(VERSION))

install-user: all
	install -D -t $(DESTDIR)$(PREFIX)/bin $(BUILD)/pmcctl
	@$(call copy,$(USER_COPIES))
	ln -sf $(LIBRARY) $(DESTDIR)$(LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libpmc.so
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		packaging/libpmc.pc.in | \
		install -D -m 644 /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/libpmc.pc

# Packaging tools parse dkms.conf without running it, so this copy spells out the version.
install-module:
	@$(call copy,$(SYSTEM_COPIES) $(foreach file,$(MODULE_SOURCES),$(file):$(DKMSDIR)/$(file)))
	chmod 755 $(DESTDIR)$(DKMSDIR)/driver/features.sh
	sed 's/^PACKAGE_VERSION=.*/PACKAGE_VERSION="$(VERSION)"/' dkms.conf | \
		install -m 644 /dev/stdin $(DESTDIR)$(DKMSDIR)/dkms.conf

# remove FILES FOLDERS: the folders only if that leaves them empty.
define remove
$(RM) $(addprefix $(DESTDIR),$(1))
for folder in $(addprefix $(DESTDIR),$(2)); do \
	[ ! -d $$folder ] || [ -n "$$(ls -A $$folder)" ] || rmdir $$folder; \
done
endef

uninstall-user:
	@$(call remove,$(USER_FILES),$(USER_FOLDERS))

uninstall:
	$(call system,deactivate)
	$(RM) -r $(DESTDIR)$(DKMSDIR)
	@$(call remove,$(call destinations,$(SYSTEM_COPIES)),$(SYSTEMDIR)/sysusers.d)
	$(MAKE) --no-print-directory uninstall-user
	$(call system,forget)

dist:
	packaging/dist $(BUILD)

deb: dist
	$(RM) -r $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar -xf $(BUILD)/pmc-$(VERSION).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/pmc-$(VERSION) && \
		env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign
