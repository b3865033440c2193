# The tests that need no Python.

JS_TESTS := $(sort $(shell find tests/js -name '*.test.js'))
NODE_TEST := --expose-gc --test --test-reporter=spec

.PHONY: test test-c test-js test-browser test-hosts soak
# One after another: each part keeps the cores busy, and their output stays apart.
test:
	@$(MAKE) --no-print-directory all
	@$(MAKE) --no-print-directory test-c
	@$(MAKE) --no-print-directory test-findings
	@$(MAKE) --no-print-directory test-js
	@$(MAKE) --no-print-directory test-browser
	@$(MAKE) --no-print-directory test-hosts
	@$(MAKE) --no-print-directory size

C_TESTS := $(basename $(notdir $(wildcard tests/c/*_test.c)))
PROGRAM_FLAGS := -O1 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=1MB -sEXIT_RUNTIME -sNODERAWFS

build/sanitized/%.o: %.c
	@mkdir -p $(@D)
	@echo "emcc $< (sanitized)"
	@$(EMCC) $(WASM_FLAGS) $(SANITIZE) -O1 -g2 $(BY_HAND) -MMD -MP -c $< -o $@

build/simd/%_test.cjs: build/simd/tests/c/%_test.o $(LIBRARY)
	@$(EMCC) $(PROGRAM_FLAGS) $^ -o $@

build/sanitized/%_test.cjs: build/sanitized/tests/c/%_test.o $(call objects,sanitized,$(LIBRARY_SOURCES))
	@$(EMCC) $(PROGRAM_FLAGS) $(SANITIZE) -g2 $^ -o $@

C_PROGRAMS := $(foreach kind,simd sanitized,$(C_TESTS:%=build/$(kind)/%.cjs))
test-c: $(C_PROGRAMS)
	@for program in $(C_PROGRAMS); do echo "$$program"; node "$$program" || exit 1; done

# Once on the machine's Node and once on the toolchain's: Node 20 has only plain SIMD.
test-js: package types
	node $(NODE_TEST) $(JS_TESTS)
	$(NEW_NODE) $(NODE_TEST) $(JS_TESTS)

test-browser: demo-files
	scripts/browsers.sh node $(NODE_TEST) --test-concurrency=1 $(wildcard tests/browser/*.test.js)

HOST_MODULES := tests/hosts/node_modules/.package-lock.json
$(HOST_MODULES): tests/hosts/package-lock.json
	cd tests/hosts && npm ci --ignore-scripts
	@touch $@

.PHONY: size
size: package $(HOST_MODULES)
	@$(NEW_NODE) scripts/download-size.mjs

test-hosts: all $(HOST_MODULES)
	OTHER_NODE="$$(command -v node)" && export OTHER_NODE && $(WITH_TOOLCHAIN) scripts/browsers.sh node $(NODE_TEST) --test-concurrency=1 \
	  $(wildcard tests/hosts/*.test.js)

# Minutes of use, to show that memory levels off. Not part of `make test`.
soak: package
	$(NEW_NODE) $(NODE_TEST) tests/soak/soak.test.js
