PORT ?= 8080

.PHONY: demo demo-files
demo: demo-files
	@node scripts/serve.mjs build/demo $(PORT)

demo-files: package
	@node scripts/build-demo.mjs
