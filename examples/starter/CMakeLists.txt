cmake_minimum_required(VERSION 3.13)

# kerf's workers hold clang's sanitizers, which gcc's do not fit.
if(NOT DEFINED CMAKE_C_COMPILER)
    set(CMAKE_C_COMPILER clang)
endif()
project(mine C)

set(KERF_LANE asan CACHE STRING "The lane to build for")
find_program(KERF kerf)
execute_process(COMMAND ${KERF} build --flags --lane ${KERF_LANE}
    OUTPUT_VARIABLE kerf_flags RESULT_VARIABLE kerf_status)
if(NOT kerf_status EQUAL 0)
    message(FATAL_ERROR "kerf gave no flags; put it on the PATH, or pass -DKERF=PATH")
endif()
separate_arguments(kerf_flags UNIX_COMMAND "${kerf_flags}")

# Give these flags to every library that holds kernels, too.
add_library(kernel MODULE kernel.c)
set_target_properties(kernel PROPERTIES PREFIX "")
target_compile_options(kernel PRIVATE -O2 ${kerf_flags})
target_link_options(kernel PRIVATE ${kerf_flags})

set(KERF_TIME 10 CACHE STRING "Seconds to fuzz for")
add_custom_target(fuzz
    COMMAND ${KERF} run --target $<TARGET_FILE:kernel> --lane ${KERF_LANE} --time ${KERF_TIME}
    USES_TERMINAL VERBATIM)
add_dependencies(fuzz kernel)
