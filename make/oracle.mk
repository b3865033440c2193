# Records the tests' expected values and models again, with the Python libraries that define them.

ORACLE_PYTHON = "$$(scripts/conda-prefix.sh oracle tensorflow-cpu=2.19 numpy pandas scipy mpmath)/python"
ONNX_PYTHON = "$$(scripts/conda-prefix.sh onnx-oracle onnx onnxruntime pytorch-cpu onnxscript numpy)/python"

.PHONY: oracle control-flow-oracle graph-fixtures saved-model-fixtures stream-fixtures tflite-fixtures onnx-fixtures

# ONLY=name records just that family of ops, and no everyday functions.
FUNCTION_ORACLES := arrays npy_files signal_functions gradients fitting
oracle: $(if $(ONLY),,package)
	$(ORACLE_PYTHON) tests/oracle/record.py $(ONLY)
	for name in $(if $(ONLY),,$(FUNCTION_ORACLES)); do $(ORACLE_PYTHON) tests/oracle/$$name.py || exit 1; done

control-flow-oracle:
	$(ORACLE_PYTHON) tests/oracle/control_flow.py

graph-fixtures:
	$(ORACLE_PYTHON) tests/graphs/generate.py

saved-model-fixtures:
	$(ORACLE_PYTHON) tests/graphs/saved_models/generate.py

stream-fixtures:
	$(ORACLE_PYTHON) tests/streams/generate.py

tflite-fixtures:
	$(ORACLE_PYTHON) tests/graphs/tflite/generate.py tests/graphs/tflite/cases.json.gz

onnx-fixtures:
	$(ONNX_PYTHON) tests/onnx/generate.py
