PACKAGES += libdnnl-dev

include targets/support/script/optional.mk
$(eval $(call optional_adapter,onednn,onednn,/usr/include/oneapi/dnnl/dnnl.h))
