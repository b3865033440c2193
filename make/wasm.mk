# The C library and the wasm binaries. The same objects are linked into one binary of everything,
# into the core, and into a side module for each folder of modules/. Each comes in four variants: only
# kernels differ between SIMD and relaxed SIMD, and only the parallel-for between one thread and several.

MODULES := $(sort $(notdir $(wildcard modules/*)))
VARIANTS := plain relaxed threads relaxed-threads

sources = $(sort $(shell find $1 -name '*.c'))
objects = $(patsubst %.c,build/$1/%.o,$2)
# The objects of sources $2 for variant $1.
variant_objects = $(foreach source,$2,$(call objects,$(if $(and $(findstring relaxed,$1), \
  $(findstring /kernels/,$(source))),relaxed,simd),$(source)))

SERIAL_SOURCES := src/base/parallel.c
THREAD_SOURCES := src/base/parallel_pool.c src/exports/threads.c
# Of these, a link takes the ones that suit it.
ALTERNATIVES := $(SERIAL_SOURCES) $(THREAD_SOURCES) src/base/heap.c src/base/heap_linear.c
CORE_SOURCES := $(filter-out $(ALTERNATIVES) src/exports/constants.c,$(call sources,src))
MODULE_SOURCES := $(call sources,modules)
host_sources = src/base/heap_linear.c $(if $(findstring threads,$1),$(THREAD_SOURCES),$(SERIAL_SOURCES))
LIBRARY_SOURCES := $(foreach source,$(CORE_SOURCES) $(MODULE_SOURCES),$(if $(findstring /exports/,$(source)),,$(source))) \
  $(SERIAL_SOURCES) src/base/heap.c build/generated/families/tensorlet.c

# ---- Compiling ----

WARNINGS := -Wall -Wextra -Wshadow -Wvla -Werror -Wno-unused-parameter -Wno-missing-field-initializers
C_FLAGS := -std=c11 $(WARNINGS) -Iinclude -Isrc -Imodules -ffp-contract=off -fno-math-errno
WASM_FLAGS := $(C_FLAGS) -msimd128 -mbulk-memory -mnontrapping-fptoint
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
# Kernels are vectorised and unrolled by hand.
BY_HAND := -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
OPTIMISE := -Os $(BY_HAND) -fno-strict-aliasing

MODULE_FLAGS := -fPIC -fvisibility=hidden
build/simd/modules/%.o build/relaxed/modules/%.o: WASM_FLAGS += $(MODULE_FLAGS)
$(MODULES:%=build/simd/build/generated/families/%.o): WASM_FLAGS += $(MODULE_FLAGS)
$(call objects,simd,$(THREAD_SOURCES)): WASM_FLAGS += -matomics
# A tree of branches is predicted sooner than a jump through a table.
build/%/routine_f32.o: WASM_FLAGS += -fno-jump-tables
build/%/routine_f64.o: WASM_FLAGS += -fno-jump-tables

build/simd/%.o: %.c make/wasm.mk
	@mkdir -p $(@D)
	@echo "emcc $<"
	@$(EMCC) $(WASM_FLAGS) $(OPTIMISE) -MMD -MP -c $< -o $@

build/relaxed/%.o: %.c make/wasm.mk
	@mkdir -p $(@D)
	@echo "emcc $< (relaxed SIMD)"
	@$(EMCC) $(WASM_FLAGS) -mrelaxed-simd $(OPTIMISE) -MMD -MP -c $< -o $@

# The table of op families for a link: `tensorlet`, `core` or a module. It is rewritten only when a
# file of ops comes or goes.
.PHONY: FORCE
build/generated/families/%.c: FORCE
	@node scripts/generate/families.mjs $* $@

LIBRARY := build/libtensorlet.a
$(LIBRARY): $(call objects,simd,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(EMAR) qcs $@ $^

# ---- Linking ----

# What the core and each module must export for the others, as linker options.
SYMBOLS := build/generated/symbols
$(SYMBOLS)/core.rsp: $(call objects,simd,$(MODULE_SOURCES)) $(call variant_objects,relaxed,$(MODULE_SOURCES)) \
  $(MODULES:%=build/simd/build/generated/families/%.o) scripts/generate/symbols.mjs
	@$(WITH_TOOLCHAIN) node scripts/generate/symbols.mjs $(SYMBOLS) $(filter %.o,$^)

# Bare modules, with no JS glue: js/wasm supplies the memory and grows it.
LINK_FLAGS := -O1 -sMALLOC=dlmalloc -g2 --oformat=bare --no-entry -msimd128 -sIMPORTED_MEMORY -sALLOW_MEMORY_GROWTH \
  -sINITIAL_MEMORY=512KB -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=256KB -sASSERTIONS=0 -Wl,--stack-first \
  -Wno-experimental
CORE_FLAGS := -sALLOW_TABLE_GROWTH -Wl,--export=__stack_pointer,@$(SYMBOLS)/core.rsp
# With -shared, a module would import the C library's weak symbols, though it has them.
SIDE_FLAGS := -pie --no-entry --experimental-pic --import-memory --max-memory=4294967296 \
  --unresolved-symbols=import-dynamic --no-export-dynamic --export=tl_module_families
# A module links the parts of the C library that it uses, such as `pow`, so the core need not have them.
PIC_LIBRARIES := build/generated/pic-libraries.rsp
$(PIC_LIBRARIES):
	@$(WITH_TOOLCHAIN) embuilder --pic build libc libcompiler_rt
	@echo "'-L$$($(WITH_TOOLCHAIN) em-config CACHE)/sysroot/lib/wasm32-emscripten/pic' -lc -lcompiler_rt" > $@
WASM_LD := $(WITH_TOOLCHAIN) "$$($(WITH_TOOLCHAIN) em-config LLVM_ROOT)/wasm-ld"
# Workers only run kernels, so the single-threaded C library and its lock-free malloc will do.
shared_flags = $(if $(findstring threads,$1),--shared-memory --no-check-features)

# The name of link $1 in variant $2, such as core-relaxed.wasm.
binary = $1$(if $(filter plain,$2),,-$2).wasm
link_objects = $(call variant_objects,$2,$3 build/generated/families/$1.c)

define main_binary
build/$(call binary,$1,$2): $(call link_objects,$1,$2,$3 $(call host_sources,$2)) $(if $4,$(SYMBOLS)/core.rsp)
	@echo "link $$@"
	@$$(EMCC) $(LINK_FLAGS) $4 $(addprefix -Xlinker ,$(call shared_flags,$2)) $$(filter %.o,$$^) -o $$@
endef

define side_module
build/modules/$(call binary,$1,$2): $(call link_objects,$1,$2,$(filter modules/$1/%,$(MODULE_SOURCES))) \
  $(SYMBOLS)/core.rsp $(PIC_LIBRARIES)
	@mkdir -p $$(@D)
	@$$(WASM_LD) $(SIDE_FLAGS) $(call shared_flags,$2) @$(SYMBOLS)/$1.rsp $$(filter %.o,$$^) @$(PIC_LIBRARIES) -o $$@
endef

$(foreach variant,$(VARIANTS), \
  $(eval $(call main_binary,tensorlet,$(variant),$(CORE_SOURCES) $(MODULE_SOURCES))) \
  $(eval $(call main_binary,core,$(variant),$(CORE_SOURCES),$(CORE_FLAGS))) \
  $(foreach module,$(MODULES),$(eval $(call side_module,$(module),$(variant)))))

# NAMES=1 skips wasm-opt and keeps function names: quick to build, and readable in a profile.
NAMES_CHOICE := build/generated/names
$(shell mkdir -p build/generated && [ "$$(cat $(NAMES_CHOICE) 2>/dev/null)" = 'NAMES=$(NAMES)' ] || \
  echo 'NAMES=$(NAMES)' > $(NAMES_CHOICE))

WASM_FEATURES := --enable-simd --enable-relaxed-simd --enable-bulk-memory --enable-threads \
  --enable-nontrapping-float-to-int --enable-sign-ext --enable-mutable-globals
dist/%.wasm: build/%.wasm package.json scripts/label-wasm.mjs $(NAMES_CHOICE)
	@mkdir -p $(@D)
	@$(if $(NAMES),cp $< $@,$(WASM_OPT) $(WASM_FEATURES) -Oz --converge --strip-debug --strip-producers --strip-target-features $< -o $@)
	@node scripts/label-wasm.mjs $@

WASM ?= $(foreach link,tensorlet core $(MODULES:%=modules/%), \
  $(foreach variant,$(VARIANTS),dist/$(call binary,$(link),$(variant))))

-include $(shell find build -name '*.d' 2>/dev/null)
