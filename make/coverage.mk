# Which lines and branches the tests reach. Reports go to build/coverage.

.PHONY: coverage coverage-c coverage-js
coverage:
	@$(MAKE) --no-print-directory coverage-c
	@$(MAKE) --no-print-directory coverage-js

# C, on a native build: the C tests, the recorded cases and the test graphs. It is a lower bound, as
# the JS tests reach more through wasm.
PROFILE := -fprofile-instr-generate -fcoverage-mapping
build/coverage/%.o: %.c
	@mkdir -p $(@D)
	@echo "clang $< (coverage)"
	@$(NATIVE_CC) $(C_FLAGS) -Wno-pass-failed -O1 -march=native $(PROFILE) -MMD -MP -c $< -o $@

COVERED_OBJECTS := $(call objects,coverage,$(LIBRARY_SOURCES))
build/coverage/%_test: build/coverage/tests/c/%_test.o $(COVERED_OBJECTS)
	@$(NATIVE_CC) $(PROFILE) $^ -lm -o $@
build/coverage/replay-%: build/coverage/tests/fuzz/%.o build/coverage/tests/fuzz/replay.o $(COVERED_OBJECTS)
	@$(NATIVE_CC) $(PROFILE) $^ -lm -o $@

# The sweeps of sizes would take minutes, with a counter in every loop.
COVERED_TESTS := $(filter-out %/dense_test %/strided_test, \
  $(patsubst tests/c/%.c,build/coverage/%,$(wildcard tests/c/*_test.c)))
COVERED_REPLAYS := build/coverage/replay-builder build/coverage/replay-graphdef
LLVM_COV = $(FUZZ_TOOLS)/llvm-cov $1 -instr-profile=build/coverage/c.profdata $< src modules

coverage-c: export LLVM_PROFILE_FILE = build/coverage/profiles/%p.profraw
coverage-c: $(COVERED_REPLAYS) $(COVERED_TESTS) fuzz-seeds
	@rm -rf build/coverage/profiles
	@for program in $(COVERED_TESTS); do $$program || exit 1; done
	@for target in $(COVERED_REPLAYS:build/coverage/replay-%=%); do \
	  build/coverage/replay-$$target build/seeds/$$target tests/fuzz/findings/$$target || exit 1; done
	@$(FUZZ_TOOLS)/llvm-profdata merge -o build/coverage/c.profdata build/coverage/profiles/*
	@$(call LLVM_COV,show -show-branches=count) > build/coverage/c-lines.txt
	@$(call LLVM_COV,report -show-region-summary=false) | tee build/coverage/c.txt

# TypeScript, through the bundles' source maps.
coverage-js: package types
	@mkdir -p build/coverage
	$(NEW_NODE) $(NODE_TEST) --test-reporter-destination=stdout --enable-source-maps \
	  --test-reporter=lcov --test-reporter-destination=build/coverage/js.lcov --experimental-test-coverage \
	  --test-coverage-exclude='{tests,scripts,web,js/generated}/**' $(JS_TESTS)
