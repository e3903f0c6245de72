PACKAGES += libsleef-dev

# clang passes a wide vector in a register only if the whole file is compiled for that width.
sleef_FLAGS = $(if $(filter %/apply_256.c,$<),-mavx)$(if $(filter %/apply_512.c,$<),-mavx512f)
