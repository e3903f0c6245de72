PACKAGES += libdnnl-dev

include targets/script/optional.mk
$(eval $(call optional_adapter,onednn,onednn,/usr/include/oneapi/dnnl/dnnl.h))
