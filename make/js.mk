# The JS bundles and their types.

BUNDLES := dist/index.js

JS_SOURCES := $(shell find js -name '*.ts' -o -name '*.json')

$(BUNDLES): $(JS_SOURCES) scripts/bundle.mjs $(NODE_MODULES)
	@node scripts/bundle.mjs

dist/embedded.js: dist/tensorlet.wasm js/core/embedded.ts $(NODE_MODULES)
	@node scripts/embed-wasm.mjs

.PHONY: types
types: dist/types/index.d.ts
dist/types/index.d.ts: $(JS_SOURCES) tsconfig.json $(NODE_MODULES)
	@rm -rf dist/types
	npx tsc

.PHONY: generated
generated: $(NODE_MODULES)
	node scripts/parameters.mjs js/functions/index.ts > js/functions/parameters.json
