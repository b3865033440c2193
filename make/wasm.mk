# The C library and the four wasm binaries. Only src/kernels differs between SIMD and relaxed SIMD,
# and only the parallel-for between one thread and several, so everything else is compiled once.

FAMILIES := $(sort $(basename $(notdir $(wildcard src/ops/families/*.c))))
# The most scalar kernels are linked first, beside the code that they compress best with.
FIRST_KERNELS := $(sort $(wildcard src/kernels/*.c)) $(sort $(wildcard src/kernels/statistics/*.c))
KERNEL_SOURCES := $(FIRST_KERNELS) $(filter-out $(FIRST_KERNELS),$(sort $(wildcard src/kernels/*/*.c)))
SERIAL_SOURCES := src/base/parallel.c
THREAD_SOURCES := src/base/parallel_pool.c src/api/exports/threads.c
EXPORT_SOURCES := $(filter-out $(THREAD_SOURCES),$(sort $(wildcard src/api/exports/*.c))) \
  src/base/heap_linear.c
LIBRARY_SOURCES := $(filter-out $(EXPORT_SOURCES) $(THREAD_SOURCES),$(sort $(shell find src -name '*.c')))
COMMON_SOURCES := $(filter-out $(KERNEL_SOURCES) $(SERIAL_SOURCES) src/base/heap.c,$(LIBRARY_SOURCES))

WARNINGS := -Wall -Wextra -Wshadow -Wvla -Werror -Wno-unused-parameter -Wno-missing-field-initializers
C_FLAGS := -std=c11 $(WARNINGS) -Iinclude -Isrc -Ibuild/generated -ffp-contract=off -fno-math-errno
WASM_FLAGS := $(C_FLAGS) -msimd128 -mbulk-memory -mnontrapping-fptoint
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
# Kernels are vectorised and unrolled by hand; the compiler's own attempts only add bytes.
BY_HAND := -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
# Each of these was measured to shrink the gzipped download; link-time optimisation was not.
FOR_SIZE := -mllvm -enable-pre=false -mllvm -enable-load-pre=false -mllvm -enable-gvn-hoist \
  -mllvm -jump-threading-threshold=0
SCALAR := -mno-simd128 -fno-jump-tables -mllvm -disable-machine-cse -fno-builtin-calloc \
  -mllvm -disable-lftr
COLD := -Oz -mllvm -inline-threshold=-20 -fwrapv -fno-strict-aliasing
# Every eager call runs through these.
HOT := src/base/heap_linear.c src/base/memory.c src/tensor/tensor.c src/ops/execute.c src/ops/rules.c src/ops/attrs.c \
  src/api/builder.c src/api/eager.c src/api/handles.c src/api/exports/ops.c
kernel_level = $(if $(filter src/kernels/dense/%,$1),-Os,-Oz)
scalar_level = $(SCALAR) $(if $(filter $(HOT),$1),-Os,$(COLD))
# A tree of branches is predicted sooner than a jump through a table.
build/%/relay.o: WASM_FLAGS += -fno-jump-tables
optimisation = $(BY_HAND) $(FOR_SIZE) $(call $(if $(filter src/kernels/%,$1),kernel,scalar)_level,$1)

# Writes text $2 to file $1 unless it is there, so that the file is as old as the last change.
record = $(shell mkdir -p $(dir $1) && [ "$$(cat $1 2>/dev/null)" = '$2' ] || echo '$2' > $1)

FAMILY_LIST := build/generated/op_families.h
$(call record,$(FAMILY_LIST),$(foreach family,$(FAMILIES),TL_FAMILY($(family))))

build/simd/%.o: %.c make/wasm.mk
	@mkdir -p $(@D)
	@echo "emcc $<"
	@$(EMCC) $(WASM_FLAGS) $(call optimisation,$<) -MMD -MP -c $< -o $@

build/relaxed/%.o: %.c make/wasm.mk
	@mkdir -p $(@D)
	@echo "emcc $< (relaxed SIMD)"
	@$(EMCC) $(WASM_FLAGS) -mrelaxed-simd $(call optimisation,$<) -MMD -MP -c $< -o $@

objects = $(patsubst %.c,build/$1/%.o,$2)
# Linked from the lowest layer up, so that the most called functions get one-byte indices.
LAYERS := base tensor ops graph stream formats api
by_layer = $(foreach layer,$(LAYERS),$(filter $(wildcard src/$(layer)/*.c),$1) \
  $(filter $(wildcard src/$(layer)/*/*.c),$1))
COMMON_OBJECTS := $(call objects,simd,$(call by_layer,$(COMMON_SOURCES) $(EXPORT_SOURCES)))

LIBRARY := build/libtensorlet.a
$(LIBRARY): $(call objects,simd,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(EMAR) rcs $@ $^

# A bare module, with no JS glue: js/core/heap.ts supplies the memory and grows it.
LINK_FLAGS := -O1 -sMALLOC=dlmalloc -g2 --oformat=bare --no-entry -msimd128 -sIMPORTED_MEMORY -sALLOW_MEMORY_GROWTH \
  -sINITIAL_MEMORY=512KB -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=256KB -sASSERTIONS=0 -Wl,--stack-first \
  -Wno-experimental
SERIAL := build/tensorlet.wasm build/tensorlet-relaxed.wasm
THREADED := build/tensorlet-threads.wasm build/tensorlet-relaxed-threads.wasm
$(SERIAL): $(COMMON_OBJECTS) $(call objects,simd,$(SERIAL_SOURCES))
$(THREADED): $(COMMON_OBJECTS) $(call objects,simd,$(THREAD_SOURCES))
build/tensorlet.wasm build/tensorlet-threads.wasm: $(call objects,simd,$(KERNEL_SOURCES))
build/tensorlet-relaxed.wasm build/tensorlet-relaxed-threads.wasm: $(call objects,relaxed,$(KERNEL_SOURCES))
$(call objects,simd,$(THREAD_SOURCES)): WASM_FLAGS += -matomics
# Workers only run kernels, so the single-threaded C library and its lock-free malloc will do.
$(THREADED): LINK_FLAGS += -Wl,--shared-memory,--no-check-features
build/%.wasm:
	@echo "link $@"
	@$(EMCC) $(LINK_FLAGS) $^ -o $@

# NAMES=1 skips wasm-opt and keeps function names: quick to build, and readable in a profile.
NAMES_CHOICE := build/generated/names
$(call record,$(NAMES_CHOICE),NAMES=$(NAMES))

WASM_FEATURES := --enable-simd --enable-relaxed-simd --enable-bulk-memory --enable-threads \
  --enable-nontrapping-float-to-int --enable-sign-ext --enable-mutable-globals
# The stack lies lowest, and never fills. A large function compresses better out of its one caller,
# and a repeated expression better than a local.
SHRINK := --traps-never-happen --low-memory-unused -ocimfs 100 --skip-pass=local-cse \
  --flatten --rereloop -Oz --gufa -Oz -Oz --flatten -Oz
build/%.shrunk: build/%.wasm $(NAMES_CHOICE)
	@$(if $(NAMES),cp $< $@,$(WASM_OPT) $(WASM_FEATURES) $(SHRINK) --strip-debug --strip-producers --strip-target-features $< -o $@)

dist/%.wasm: build/%.shrunk package.json scripts/label-wasm.mjs
	@mkdir -p dist
	@cp $< $@
	@node scripts/label-wasm.mjs $@

WASM ?= $(patsubst build/%,dist/%,$(SERIAL) $(THREADED))

-include $(shell find build -name '*.d' 2>/dev/null)
