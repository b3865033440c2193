.PHONY: bench-sequence-models
bench-sequence-models: package $(BENCH_MODULES)
	$(BENCH_NODE) bench/sequence-models.js $(MODELS)
