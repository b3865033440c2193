# The tests, and the recording of their expected values.

JS_TESTS := $(sort $(shell find tests/js -name '*.test.js'))
NODE_TEST := --expose-gc --test --test-reporter=spec

.PHONY: test test-js oracle
test: test-js

# Once on the machine's Node and once on the toolchain's: Node 20 has only plain SIMD.
test-js: package types
	node $(NODE_TEST) $(JS_TESTS)
	$(NEW_NODE) $(NODE_TEST) $(JS_TESTS)

ORACLE_PYTHON = "$$(scripts/conda-prefix.sh oracle tensorflow-cpu=2.19 numpy pandas scipy mpmath)/python"
oracle:
	$(ORACLE_PYTHON) tests/oracle/record.py $(ONLY)
