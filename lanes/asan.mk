SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
TRAITS_asan := .machine = EM_X86_64, .hook = "__asan_init"
