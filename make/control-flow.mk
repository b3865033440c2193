# TensorFlow's answers for programs of branches, loops and lists.

.PHONY: control-flow-oracle
control-flow-oracle:
	$(ORACLE_PYTHON) tests/oracle/control_flow.py
