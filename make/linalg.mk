# Times linear algebra and the search of embeddings; see docs/linalg.md.

.PHONY: bench-linalg
bench-linalg: package $(BENCH_MODULES)
	$(BENCH_NODE) bench/linalg/run.js $(ARGS)
	$(BENCH_NODE) bench/linalg/nearest.js
