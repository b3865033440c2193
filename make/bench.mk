# The benchmarks; see bench/README.md.

BENCH_MODULES := bench/node_modules/.package-lock.json
$(BENCH_MODULES): bench/package-lock.json
	cd bench && npm ci --ignore-scripts
	@touch $@

build/peak-%.wasm: bench/peak.c src/kernels/simd.h
	@$(EMCC) $(WASM_FLAGS) $(if $(filter relaxed,$*),-mrelaxed-simd) -O1 --oformat=bare --no-entry \
	  -Wno-experimental $< -o $@

BENCH_NODE ?= $(NEW_NODE)

.PHONY: bench
bench: package $(BENCH_MODULES) build/peak-simd.wasm build/peak-relaxed.wasm
	$(if $(MODELS),scripts/browsers.sh $(BENCH_NODE) bench/models.js $(MODELS),$(BENCH_NODE) bench/run.js) $(ARGS)

# Each runs the script of its name.
BENCH_SCRIPTS := $(addprefix bench-,streams filter-streams sequence-models threads start lifetimes modules quantized)
.PHONY: $(BENCH_SCRIPTS) bench-gradients bench-linalg bench-browsers
$(BENCH_SCRIPTS): bench-%: package $(BENCH_MODULES)
	$(BENCH_NODE) bench/$*.js $(MODELS)

bench-gradients: package $(BENCH_MODULES)
	$(BENCH_NODE) bench/gradients/run.js $(ARGS)

bench-linalg: package $(BENCH_MODULES)
	$(BENCH_NODE) bench/linalg/run.js $(ARGS)
	$(BENCH_NODE) bench/linalg/nearest.js

bench-browsers: package $(BENCH_MODULES)
	scripts/browsers.sh node bench/browsers.js
