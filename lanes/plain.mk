TRAITS_plain := .machine = EM_X86_64
