# TF.js's own op tests, from its package, run on Tensorlet; see docs/tfjs.md. ONLY=conv3d picks files.

.PHONY: test-tfjs
test-tfjs: package $(BENCH_MODULES)
	$(NEW_NODE) tests/tfjs/run.js $(ONLY)
