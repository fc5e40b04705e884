# SPDX-License-Identifier: GPL-2.0-only

obj-m := pmc.o
pmc-y := $(addprefix driver/, \
	main.o ioctl.o owner.o access.o quota.o procfs.o info.o holders.o admin.o \
	allocate.o pmc.o count.o read.o page.o rdpmc.o tally.o \
	rows.o plan.o set.o target.o task.o hooks.o reserve.o switch.o \
	sample.o period.o capture.o ring.o log.o sideband.o mappings.o \
	pmu.o regs.o cpu.o claim.o watchdog.o worker.o threads.o errata.o box.o \
	class/iap.o class/iaf.o class/intel_models.o class/amd.o class/uncore.o \
	class/tsc.o class/soft.o)

pmc_version := $(shell cat $(src)/VERSION)
pmc_release := $(subst ., ,$(pmc_version))

ccflags-y := -I$(obj) -I$(src)/driver -I$(src)/include/uapi \
	-DPMC_VERSION='"$(pmc_version)"' -DPMC_MAJOR=$(word 1,$(pmc_release)) \
	-DPMC_MINOR=$(word 2,$(pmc_release)) -DPMC_PATCH=$(word 3,$(pmc_release))

quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $< $(KERNELRELEASE) $(CC) $(filter-out -Wp%,$(c_flags)) >$@

$(obj)/kernel-features.h: $(src)/driver/features.sh FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(pmc-y)): $(obj)/kernel-features.h

targets += kernel-features.h
