# The lanes that are built on request. docs/lanes.md says what each is for.

EXTRA_LANES := tsan m32 arm64

# Targets whose code is compiled here, and the adapter for a BLAS that the user compiles.
LANE_TARGETS := simd cblas

# gcc-multilib would do for m32, but it cannot be installed beside a cross compiler.
PACKAGES_m32 := libc6-dev-i386 lib32gcc-12-dev lib32stdc++-12-dev
PACKAGES_arm64 := binutils-aarch64-linux-gnu libgcc-12-dev-arm64-cross libc6-dev-arm64-cross qemu-user

# SSE, since x87 arithmetic rounds twice. Without gcc-multilib, <asm/> is found among the 64-bit
# headers, which serve both.
MACHINE_m32 := -m32 -msse2 -mfpmath=sse -D_FILE_OFFSET_BITS=64 -idirafter /usr/include/x86_64-linux-gnu
MACHINE_arm64 := --target=aarch64-linux-gnu

SANITIZE_tsan := -fsanitize=thread -fno-omit-frame-pointer
SANITIZE_m32 := $(MACHINE_m32) $(SANITIZE_asan)
SANITIZE_arm64 := $(MACHINE_arm64)

lane_files = $(HOME_DIR)/$(1)/kerf-worker $(LANE_TARGETS:%=$(HOME_DIR)/$(1)/targets/%.so) \
	$(call zoo_plugins,$(1))

$(foreach lane,$(EXTRA_LANES),$(eval $(call lane_rules,$(lane))) $(eval $(call zoo_rules,$(lane))) \
	$(foreach target,$(LANE_TARGETS),$(eval $(call target_rule,$(lane),$(target)))) \
	$(call simd_rules,$(lane)) $(eval lane-$(lane): $(call lane_files,$(lane))))

# --- m32 and arm64 need a harness of their own; tsan links the usual one --------------------------

foreign_objects = $(patsubst %.c,$(BUILD)/obj/harness-$(1)/%.o,$(2))

define foreign_rules
packages-$(1): | packages
	scripts/install-packages $(PACKAGES_$(1))

$(BUILD)/obj/harness-$(1)/%.o: %.c | packages-$(1)
	$$(call compile,$(MACHINE_$(1)))

$(patsubst %,$(BUILD)/obj/$(1)/%.o,$(foreach target,$(LANE_TARGETS),$($(target)_PARTS) \
	$(call objects_in,$(target)))): | packages-$(1)

$(HOME_DIR)/$(1)/targets/%: private LDFLAGS += $(MACHINE_$(1))
endef

$(foreach lane,m32 arm64,$(eval $(call foreign_rules,$(lane))))

$(BUILD)/obj/harness-m32/libfuzzer.a: | packages
	@mkdir -p $(@D)
	objcopy --wildcard --weaken-symbol='__sanitizer_cov_*' \
		"$$(find "$$($(CC) -print-resource-dir)/lib/" -name 'libclang_rt.fuzzer_no_main*.a' \
		-path '*i386*' | head -n 1)" $@

$(HOME_DIR)/m32/kerf-worker: $(call foreign_objects,m32,$(WORKER_SOURCES)) \
		$(BUILD)/obj/harness-m32/libfuzzer.a harness/worker/exports.list
	$(call link,$(SANITIZE_m32) $(WORKER_EXPORTS) -lstdc++ -lm)

$(HOME_DIR)/arm64/kerf-worker.aarch64: harness/worker/exports.list $(call foreign_objects,arm64, \
		$(filter-out %/libfuzzer.c,$(WORKER_SOURCES)) harness/lanes/without_libfuzzer.c)
	$(call link,$(MACHINE_arm64) $(WORKER_EXPORTS) -lm)

$(HOME_DIR)/arm64/kerf-worker: harness/lanes/emulated-worker $(HOME_DIR)/arm64/kerf-worker.aarch64
	install -m 755 $< $@

# --- Commands -------------------------------------------------------------------------------------

.PHONY: lanes lane-plain $(EXTRA_LANES:%=lane-%) $(addprefix packages-,$(LANES) $(EXTRA_LANES))

lane-plain: all $(call zoo_plugins,plain) ## add the bug zoo to lane plain
lane-tsan: all ## build the lane with ThreadSanitizer
lane-m32: all ## build the 32-bit lane
lane-arm64: all ## build the lane for NEON and SVE, which runs under qemu
lanes: lane-plain $(EXTRA_LANES:%=lane-%) ## build every lane

# What has been built once is kept up to date, since a worker must match the program.
all: $(wildcard $(call zoo_plugins,plain) $(foreach lane,$(EXTRA_LANES),$(call lane_files,$(lane))))
