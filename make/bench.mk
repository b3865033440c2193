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
ifdef MODELS
	scripts/browsers.sh $(BENCH_NODE) $(if $(WIDE),--experimental-wasm-revectorize) bench/models.js $(MODELS) $(ARGS)
else
	$(BENCH_NODE) bench/$(if $(WIDE),wide,run).js $(ARGS)
endif

# Each runs the script of its name.
BENCH_SCRIPTS := $(addprefix bench-,streams filter-streams sequence-models threads thread-costs start first-call nested lifetimes modules quantized)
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
