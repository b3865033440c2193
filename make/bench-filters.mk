.PHONY: bench-filter-streams
bench-filter-streams: package
	$(BENCH_NODE) bench/filter-streams.js
