.PHONY: docs
docs: package
	node scripts/op-reference.mjs > docs/ops.md

# The op tables with the names of their inputs, which the binaries leave out.
OP_TABLES := $(wildcard src/ops/families/*.c src/graph/*_ops.c)
docs test-js: build/generated/op_tables.i
build/generated/op_tables.i: $(OP_TABLES) $(wildcard src/ops/*.h)
	@printf '#include "%s"\n' $(OP_TABLES) | \
	  $(EMCC) $(WASM_FLAGS) -w -I. '-DTL_IN(name,arg)=INPUT_NAMED name' -E -P -x c - -o $@
