# make          builds the package in dist/ and the C library in build/
# make test     runs every test          make lint    checks style and types
# make demo     serves the demo page     make bench   times Tensorlet beside its peers
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += --jobs=$(shell getconf _NPROCESSORS_ONLN)
endif

# In this order, since a rule's prerequisites must be defined by the time it is read.
include $(patsubst %,make/%.mk,toolchain wasm js test bench oracle conformance fuzz coverage lint docs demo)

.PHONY: all package install clean
all: package types $(LIBRARY)

package: $(WASM) $(BUNDLES) $(if $(NAMES),,dist/embedded.js)

PREFIX ?= /usr/local
install: $(LIBRARY)
	mkdir -p "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib"
	cp include/tensorlet.h "$(DESTDIR)$(PREFIX)/include/"
	cp $(LIBRARY) "$(DESTDIR)$(PREFIX)/lib/"

clean:
	rm -rf build dist
