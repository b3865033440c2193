# Fuzzing, on a native build of the same sources; see docs/testing.md.

FUZZ_TARGETS := builder graphdef savedmodel tflite onnx
FUZZ_SECONDS ?= 900
FUZZ_TOOLS = $$(scripts/conda-prefix.sh fuzz-21 clang=21 clangxx=21 compiler-rt=21 llvm-tools=21 simde)
# SIMDe lacks two intrinsics.
NATIVE_CC = bin=$(FUZZ_TOOLS) && $$bin/clang -isystem $$bin/../include \
  -Dwasm_f32x4_const_splat=wasm_f32x4_splat -Dwasm_f64x2_const_splat=wasm_f64x2_splat

# Tracing the comparisons of every loop would only slow the kernels down.
KERNEL_SOURCES := $(foreach source,$(LIBRARY_SOURCES),$(if $(findstring /kernels/,$(source)),$(source)))
$(call objects,native,$(KERNEL_SOURCES)): COVERAGE := -fno-sanitize-coverage=trace-cmp
build/native/%.o: %.c
	@mkdir -p $(@D)
	@echo "clang $<"
	@$(NATIVE_CC) $(C_FLAGS) -Wno-pass-failed -O1 -gline-tables-only -march=native $(SANITIZE) \
	  -fsanitize=fuzzer-no-link $(COVERAGE) -MMD -MP -c $< -o $@

$(addprefix build/native/fuzz-,graphdef savedmodel onnx): build/native/tests/fuzz/mutator.o
build/native/fuzz-tflite: build/native/tests/fuzz/word_mutator.o
build/native/fuzz-%: build/native/tests/fuzz/%.o $(call objects,native,$(LIBRARY_SOURCES))
	@$(NATIVE_CC) $(SANITIZE) -fsanitize=fuzzer -Wl,-rpath,$$bin/../lib $^ -o $@

.PHONY: fuzz fuzz-seeds fuzz-readers fuzz-programs test-findings $(FUZZ_TARGETS:%=fuzz-%)
fuzz-seeds: package
	@node tests/fuzz/seeds.js build/seeds tests/graphs $(CASES)

fuzz: $(FUZZ_TARGETS:%=fuzz-%) fuzz-readers fuzz-programs

# A finding lands in tests/fuzz/findings, where `make test` replays it from then on.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: build/native/fuzz-% fuzz-seeds
	@mkdir -p build/corpus/$* tests/fuzz/findings/$*
	PATH="$(FUZZ_TOOLS):$$PATH" ASAN_OPTIONS=quarantine_size_mb=16 $< -max_total_time=$(FUZZ_SECONDS) \
	  -timeout=20 -max_len=$(if $(filter savedmodel,$*),32768,16384) -len_control=0 -entropic_scale_per_exec_time=1 -verbosity=0 \
	  -print_final_stats=1 -artifact_prefix=tests/fuzz/findings/$*/ build/corpus/$* build/seeds/$*

# The mutation tests of model.json, .npy and .npz, with new seeds for as long. A failure names its seed.
fuzz-readers: package
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(NEW_NODE) $(NODE_TEST) --test-name-pattern='of a model.json|a damaged file' \
	  tests/js/formats/damage.test.js tests/js/npy.test.js

# Allocations near 4 GiB in the real wasm build, random programs run five ways, and generated code, likewise.
fuzz-programs: package
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(NEW_NODE) $(NODE_TEST) tests/js/heap.test.js tests/js/graph/five-ways.test.js \
	  tests/js/generated-chain.test.js tests/js/graph/generated-scan.test.js

build/sanitized/replay-%.cjs: $(call objects,sanitized,tests/fuzz/replay.c $(LIBRARY_SOURCES)) build/sanitized/tests/fuzz/%.o
	@$(EMCC) $(PROGRAM_FLAGS) $(SANITIZE) -g2 $^ -o $@

# Every recorded case, every test graph and every finding, in wasm under ASan and UBSan.
test-findings: $(FUZZ_TARGETS:%=build/sanitized/replay-%.cjs) fuzz-seeds
	@for target in $(FUZZ_TARGETS); do echo "replay $$target"; \
	  node build/sanitized/replay-$$target.cjs build/seeds/$$target tests/fuzz/findings/$$target || exit 1; done
