cmake_minimum_required(VERSION 3.19)

# gcc will do too, but gives no sanitizers and no coverage.
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    set(CMAKE_C_COMPILER clang)
endif()
project(mine C)

# Put kerf on the PATH, or pass -DKERF=PATH.
get_filename_component(kerf_folder "${KERF}" DIRECTORY)
find_package(kerf REQUIRED HINTS "${kerf_folder}/..")

# Add your own SOURCES, LIBRARIES and FLAGS. `ctest` runs it.
kerf_add_check(kernel SOURCES kernel.c)

add_custom_target(fuzz
    COMMAND kerf::program run --target $<TARGET_FILE:kernel> --lane ${KERF_LANE} --time ${KERF_TIME}
    USES_TERMINAL VERBATIM)
add_dependencies(fuzz kernel)
