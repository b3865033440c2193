# Checks against other libraries' own tests, converters and runtimes. ONLY picks cases or files.

.PHONY: conformance test-tfjs test-onnx check-export check-saved-models check-tflite check-onnx-exports
CONFORM = $(NEW_NODE) tests/graphs/conformance.js

# Whole graphs against their reference outputs; see docs/testing.md.
conformance: package
	@$(CONFORM) "$(CASES)" "$(ONLY)" $(if $(WHOLE),--whole)

# TF.js's op tests, from its package; see docs/tfjs.md.
test-tfjs: package $(BENCH_MODULES)
	$(NEW_NODE) tests/tfjs/run.js $(ONLY)

# ONNX's node tests; see docs/testing.md.
test-onnx: package
	@$(NEW_NODE) tests/onnx/node-tests.js \
	  "$$($(ONNX_PYTHON) -c 'import onnx; print(onnx.__path__[0])')/backend/test/data/node" "$(ONLY)"

# Real TensorFlow runs what graph.save() writes.
check-export: package
	@rm -rf build/exported
	$(NEW_NODE) tests/graphs/export.js build/exported "$(CASES)"
	$(ORACLE_PYTHON) tests/graphs/verify.py build/exported

# Exports every kind of Keras layer, and more programs, and runs them.
check-saved-models: package
	$(ORACLE_PYTHON) tests/graphs/saved_models/generate.py build/saved-models "$(ONLY)"
	@$(CONFORM) build/saved-models "$(ONLY)"

# Converts each SavedModel among the cases in several ways, and runs the files.
check-tflite: package
	$(ORACLE_PYTHON) tests/graphs/tflite/generate.py build/tflite.json.gz "$(CASES)"
	TFLITE_CASES=build/tflite.json.gz $(NEW_NODE) $(NODE_TEST) tests/js/formats/tflite-cases.test.js

# Larger models from PyTorch's exporters and ONNX Runtime's optimiser and quantiser.
check-onnx-exports: package
	$(ONNX_PYTHON) tests/onnx/exports.py build/onnx-exports "$(ONLY)"
	@$(CONFORM) build/onnx-exports "$(ONLY)" --whole
