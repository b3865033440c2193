# Whole graphs against their reference outputs; see docs/models.md.

.PHONY: conformance graph-fixtures check-export
conformance: package
	@$(NEW_NODE) tests/graphs/conformance.js "$(CASES)" "$(ONLY)" $(if $(WHOLE),--whole)

graph-fixtures:
	$(ORACLE_PYTHON) tests/graphs/generate.py

# Real TensorFlow runs what graph.save() writes.
check-export: package
	@rm -rf build/exported
	$(NEW_NODE) tests/graphs/export.js build/exported "$(CASES)"
	$(ORACLE_PYTHON) tests/graphs/verify.py build/exported

.PHONY: saved-model-fixtures check-saved-models
saved-model-fixtures:
	$(ORACLE_PYTHON) tests/graphs/saved_models/generate.py

# Exports every kind of Keras layer, and more programs, and runs them.
check-saved-models: package
	$(ORACLE_PYTHON) tests/graphs/saved_models/generate.py build/saved-models "$(ONLY)"
	@$(NEW_NODE) tests/graphs/conformance.js build/saved-models "$(ONLY)"

.PHONY: tflite-fixtures check-tflite
tflite-fixtures:
	$(ORACLE_PYTHON) tests/graphs/tflite/generate.py tests/graphs/tflite/cases.json.gz

# Converts each SavedModel among the cases in several ways, and runs the files.
check-tflite: package
	$(ORACLE_PYTHON) tests/graphs/tflite/generate.py build/tflite.json.gz "$(CASES)"
	TFLITE_CASES=build/tflite.json.gz $(NEW_NODE) $(NODE_TEST) tests/js/formats/tflite-cases.test.js

.PHONY: stream-fixtures
stream-fixtures:
	$(ORACLE_PYTHON) tests/streams/generate.py
