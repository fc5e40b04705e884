# SPDX-License-Identifier: MIT
# In libpmc.so, TLS descriptors spare each marker a call of __tls_get_addr().

$(BUILD)/obj/lib/region/mark.o: override CFLAGS += \
	$(shell $(CC) -mtls-dialect=gnu2 -E -x c /dev/null >/dev/null 2>&1 && echo -mtls-dialect=gnu2)
