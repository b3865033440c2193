# Times gradients; see docs/gradients.md.

.PHONY: bench-gradients
bench-gradients: package $(BENCH_MODULES)
	$(BENCH_NODE) bench/gradients/run.js $(ARGS)
