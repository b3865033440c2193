.PHONY: docs
docs: package
	node scripts/op-reference.mjs > docs/ops.md
	node scripts/model-op-reference.mjs > docs/model-ops.md
	node scripts/function-reference.mjs > docs/reference.md
