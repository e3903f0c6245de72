# Installing and packaging. kerf finds its files from where its program lies, so an installation
# can be moved.

PREFIX ?= /usr/local
RELEASE := kerf-$(VERSION)
SHARE := $(BUILD)/share

.PHONY: install uninstall dist deb installable

$(SHARE)/man/man1/kerf.1: packaging/manual $(KERF)
	@mkdir -p $(@D)
	$< $(KERF) >$@

$(SHARE)/bash-completion/completions/kerf: packaging/completion.bash
	install -D -m 644 $< $@

$(SHARE)/pkgconfig/kerf.pc: packaging/kerf.pc.in Makefile $(wildcard mk/*.mk)
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/; s/@FLAGS@/$(call plugin_flags,asan)/' $< >$@

SHARED_FILES := man/man1/kerf.1 bash-completion/completions/kerf pkgconfig/kerf.pc $(CMAKE_FILES)
installable: all $(addprefix $(SHARE)/,$(SHARED_FILES))

PACK := tar -cf - --mode=u+w,go=rX --exclude=__pycache__
UNPACK := tar -xf - --no-same-owner

# $(1) is the prefix, quoted. Only folders of kerf's own are removed, so that no stale file stays.
define remove_from
! test $(1) -ef $(BUILD) || { echo "PREFIX is the build folder; choose another" >&2; false; }
rm -rf $(1)/lib/kerf $(1)/include/kerf $(1)/share/doc/kerf $(1)/share/cmake/kerf
rm -f $(1)/bin/kerf $(addprefix $(1)/share/,$(SHARED_FILES))
endef
define install_into
$(call remove_from,$(1))
umask 022 && mkdir -p $(1)/share/doc/kerf && \
	$(PACK) -C $(BUILD) bin/kerf lib/kerf include/kerf $(addprefix share/,$(SHARED_FILES)) | \
	$(UNPACK) -C $(1) && \
	$(PACK) README.md $(wildcard CHANGELOG.md) LICENSE docs examples findings | $(UNPACK) -C $(1)/share/doc/kerf
endef
DESTINATION = '$(subst ','\'',$(DESTDIR)$(PREFIX:~%=$(HOME)%))'

install: installable ## install under PREFIX (/usr/local), and DESTDIR if that is set
	$(call install_into,$(DESTINATION))
	echo "  INSTALL" $(DESTINATION)/bin/kerf

uninstall: ## remove what `make install` put there
	$(call remove_from,$(DESTINATION))

dist: ## write the sources as build/kerf-VERSION.tar.gz
	@mkdir -p $(BUILD)
	$(if $(wildcard .git),git ls-files -z,find . -path ./$(BUILD) -prune -o -type f -printf '%P\0') | \
		tar --null --files-from=- --owner=0 --group=0 --transform='s,^,$(RELEASE)/,S' \
		-czf $(BUILD)/$(RELEASE).tar.gz
	echo "  TAR   $(BUILD)/$(RELEASE).tar.gz"

# kerf needs these to build, run and explain a plugin. Each library is optional.
DEB_DEPENDS := libc6 libstdc++6 libsqlite3-0 libcjson1 clang libclang-rt-dev llvm
DEB_RECOMMENDS = $(sort $(filter-out $(DEB_DEPENDS) libsqlite3-dev libcjson-dev,$(PACKAGES)))
DEB_ROOT := $(BUILD)/deb
with_commas = $(subst $() ,$(comma) ,$(strip $(1)))

deb: installable ## write a Debian package as build/kerf_VERSION_ARCH.deb
	rm -rf $(DEB_ROOT)
	$(call install_into,$(DEB_ROOT)/usr)
	gzip -9n $(DEB_ROOT)/usr/share/man/man1/kerf.1
	mv $(DEB_ROOT)/usr/share/doc/kerf/LICENSE $(DEB_ROOT)/usr/share/doc/kerf/copyright
	install -d -m 755 $(DEB_ROOT)/DEBIAN
	sed -e 's/@VERSION@/$(VERSION)/' -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
		-e "s/@SIZE@/$$(du -sk $(DEB_ROOT) | cut -f1)/" \
		-e 's/@DEPENDS@/$(call with_commas,$(DEB_DEPENDS))/' \
		-e 's/@RECOMMENDS@/$(call with_commas,$(DEB_RECOMMENDS))/' \
		packaging/control.in >$(DEB_ROOT)/DEBIAN/control
	dpkg-deb --root-owner-group -Zzstd -z3 --build $(DEB_ROOT) $(BUILD)
	rm -rf $(DEB_ROOT)

TEST_PACKAGES += cmake ninja-build g++ pkg-config man-db
test-programs: installable
