# SPDX-License-Identifier: GPL-2.0
# Builds foamscope.ko for the running kernel, or for the one whose headers KDIR names.
KDIR ?= /lib/modules/$(shell uname -r)/build

modules modules_install clean:
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

.PHONY: modules modules_install clean
