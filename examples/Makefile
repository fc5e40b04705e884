# SPDX-License-Identifier: MIT
# Builds the examples against an installed libpmc, into the current folder:
#
#   make -f /path/to/examples/Makefile

VPATH := $(dir $(lastword $(MAKEFILE_LIST)))
PROGRAMS := ioctl loop fenced freebsd

CFLAGS ?= -O2 -Wall -Wextra
CXXFLAGS ?= $(CFLAGS)
override CPPFLAGS += $(shell pkg-config --cflags libpmc)

all: $(PROGRAMS)

loop fenced freebsd: LDLIBS += $(shell pkg-config --libs libpmc)

clean:
	$(RM) $(PROGRAMS)

.PHONY: all clean
