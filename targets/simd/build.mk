ISA_avx2 := -mavx2 -mfma -mf16c
ISA_avx512 := $(ISA_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl

simd_PARTS := $(foreach isa,avx2 avx512,$(patsubst targets/%.c,%.$(isa),$(wildcard targets/simd/kernels/*.c)))

define simd_rule
$(BUILD)/obj/$(1)/%.$(2).o: targets/%.c | packages
	$$(call compile,-fvisibility=hidden $$(SANITIZE_$(1)) $(COVERAGE) $(ISA_$(2)))
endef

$(foreach lane,$(LANES),$(foreach isa,avx2 avx512,$(eval $(call simd_rule,$(lane),$(isa)))))
