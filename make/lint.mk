# Style and static checks. `make format` mends what it can.

C_FILES := $(sort $(shell find include src modules tests examples bench/*.c -name '*.[ch]' -not -path '*/node_modules/*'))
# Pinned, since each version formats a little differently. Without conda, those on PATH.
CLANG_TOOLS = $$(scripts/conda-prefix.sh --available && scripts/conda-prefix.sh clang-tools-21 clang-tools=21)
WITH_CLANG_TOOLS = PATH="$(CLANG_TOOLS):$$PATH"
TIDY_FLAGS = $(WASM_FLAGS) -matomics --target=wasm32-unknown-emscripten \
  --sysroot=$(shell $(WITH_TOOLCHAIN) em-config CACHE)/sysroot \
  -Xclang -iwithsysroot/include/compat -isystem $(shell $(EMCC) -print-resource-dir)/include

.PHONY: lint lint-format lint-js lint-c format
lint: lint-format lint-js lint-c

lint-format:
	@$(WITH_CLANG_TOOLS) clang-format --dry-run --Werror $(C_FILES)

lint-js: types
	npx tsc -p web
	npx biome ci --error-on-warnings

lint-c: lint-format $(LIBRARY)
	@echo clang-tidy
	@echo $(filter %.c,$(C_FILES)) | $(WITH_CLANG_TOOLS) xargs -n 1 -P $(shell getconf _NPROCESSORS_ONLN) \
	  sh -c 'clang-tidy --quiet "$$@" -- $(TIDY_FLAGS)' clang-tidy

format: $(NODE_MODULES)
	@$(WITH_CLANG_TOOLS) clang-format -i $(C_FILES)
	npx biome check --write
