# ONNX's own tests, and the models that its tools make; see docs/onnx.md.

ONNX_PYTHON = $$(scripts/conda-prefix.sh onnx-oracle onnx onnxruntime pytorch-cpu onnxscript numpy)/python

.PHONY: test-onnx onnx-fixtures check-onnx-exports
test-onnx: package
	@$(NEW_NODE) tests/onnx/node-tests.js \
	  "$$($(ONNX_PYTHON) -c 'import onnx; print(onnx.__path__[0])')/backend/test/data/node" "$(ONLY)"

onnx-fixtures:
	$(ONNX_PYTHON) tests/onnx/generate.py

# Larger models from PyTorch's exporters and ONNX Runtime's optimiser and quantiser.
check-onnx-exports: package
	$(ONNX_PYTHON) tests/onnx/exports.py build/onnx-exports "$(ONLY)"
	@$(NEW_NODE) tests/graphs/conformance.js build/onnx-exports "$(ONLY)" --whole
