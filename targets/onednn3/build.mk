# The adapter of targets/onednn, built again with the headers of version 3.
include targets/support/script/optional.mk

# A folder with include/ and lib/. `make onednn3` fills this one.
ONEDNN3_PREFIX ?= $(LIBRARIES)/onednn3
onednn3_FLAGS := -isystem $(ONEDNN3_PREFIX)/include -DONEDNN_PREFIX='"$(abspath $(ONEDNN3_PREFIX))"'
$(eval $(call optional_adapter,onednn3,onednn,$(ONEDNN3_PREFIX)/include/oneapi/dnnl/dnnl_version.h))

# conda-forge's build needs a newer libstdc++ than Debian 12's, which a worker has already loaded
# under the same name. So it is pointed at its own copy by another.
.PHONY: onednn3
onednn3: | packages
	$(call from_conda_forge,$(LIBRARIES)/onednn3) 'onednn=3.*=omp*' patchelf
	cd $(LIBRARIES)/onednn3/lib && ln -s libstdc++.so.6 libstdc++-conda.so.6 && \
		../bin/patchelf --replace-needed libstdc++.so.6 libstdc++-conda.so.6 \
			--output patched libdnnl.so.3 && mv patched "$$(realpath libdnnl.so.3)"
	$(MAKE) all
