# The JS bundles and their types.

BUNDLES := dist/index.js

JS_SOURCES := $(shell find js modules -name '*.ts' -not -path 'js/generated/*')
GENERATED := build/generated/js.stamp

$(GENERATED): $(JS_SOURCES) $(wildcard scripts/generate/*.mjs modules/*/module.json) build/tensorlet.wasm \
  src/exports/constants.c $(NODE_MODULES)
	@$(WITH_TOOLCHAIN) node scripts/generate/interface.mjs $(WASM_FLAGS)
	@node scripts/generate/modules.mjs
	@touch $@

$(BUNDLES): $(GENERATED) scripts/bundle.mjs package.json
	@node scripts/bundle.mjs

dist/embedded.js: dist/tensorlet.wasm js/wasm/embedded.ts $(NODE_MODULES)
	@node scripts/embed-wasm.mjs

.PHONY: types
types: dist/types/js/index.d.ts
dist/types/js/index.d.ts: $(GENERATED) tsconfig.json
	@rm -rf dist/types
	npx tsc
