.PHONY: docs
docs: package
	node scripts/op-reference.mjs > docs/ops.md
