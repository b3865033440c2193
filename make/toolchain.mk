# Finds or installs Emscripten, and installs the JS tools.

ifneq ($(MAKECMDGOALS),clean)
TOOLCHAIN_PATH := $(shell scripts/toolchain.sh)
ifeq ($(TOOLCHAIN_PATH),)
$(error Emscripten 4.0 or later could not be found or installed)
endif
endif

WITH_TOOLCHAIN := PATH="$(TOOLCHAIN_PATH):$$PATH"
EMCC := $(WITH_TOOLCHAIN) emcc
EMAR := $(WITH_TOOLCHAIN) emar
WASM_OPT = $(or $(firstword $(wildcard $(addsuffix /wasm-opt,$(subst :, ,$(TOOLCHAIN_PATH))))), \
  "$$($(WITH_TOOLCHAIN) em-config BINARYEN_ROOT)/bin/wasm-opt")
# The toolchain's own Node, if it has one: newer than most, so it has relaxed SIMD.
NEW_NODE := $(WITH_TOOLCHAIN) node

NODE_MODULES := node_modules/.package-lock.json
$(NODE_MODULES): package-lock.json
	npm ci --ignore-scripts
	@touch $@
