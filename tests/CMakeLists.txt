pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# A probe is no test: it lets the reference tests and the benchmarks run one part by itself.
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c
     */probe_*.c)
if(NOT TARGET pretrained)
    list(FILTER unit_tests EXCLUDE REGEX "^pretrained/")
endif()
foreach(source IN LISTS unit_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE .)
    target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE objects PkgConfig::CMOCKA)
    if(source MATCHES "^pretrained/")
        target_link_libraries(${name} PRIVATE pretrained_objects)
    endif()
    if(name MATCHES "^test_")
        add_test(NAME ${name} COMMAND ${name})
    endif()
endforeach()

# The AVX-512 kernels once more, over SIMDe's portable intrinsics, for processors without them.
add_library(emulated_avx512 OBJECT ${PROJECT_SOURCE_DIR}/tests/kernels/emulated_avx512.c)
target_include_directories(emulated_avx512 PRIVATE kernels/emulation ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/src)
# SIMDe leaves its signed bytes to wrap, as the instructions do.
target_compile_options(emulated_avx512 PRIVATE -Wno-psabi -fwrapv)
target_link_libraries(test_kernels PRIVATE emulated_avx512)

add_subdirectory(fuzz)
