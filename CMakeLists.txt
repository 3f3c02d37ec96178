cmake_minimum_required(VERSION 4.4)
project(hld VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Tells whether a text was written by a language model")

option(HLD_TESTS "Build the unit tests" OFF)
option(HLD_PYTHON "Build the Python package into python/ of the build tree" OFF)
set(HLD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "hld needs GCC 16 or later, and ${CMAKE_C_COMPILER} is "
                        "${CMAKE_C_COMPILER_VERSION}. Name a newer one in CC, and delete the build folder.")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

# Where a library path changes at installation, CMake pads the build tree's with an empty entry, which
# the loader takes for the current folder. So targets are built with their final path, and only one
# that is never installed may turn this off.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Fused multiply-adds would make scores differ between processors.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wmissing-prototypes -ffp-contract=off)
add_compile_definitions(_DEFAULT_SOURCE)
if(HLD_SANITIZE)
    add_compile_options(-fsanitize=${HLD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${HLD_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPENDENCIES REQUIRED IMPORTED_TARGET icu-uc icu-i18n json-c libxxhash libzstd zlib)

# The library. The unit tests link its objects, since the shared library hides all but hld.h.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/pretrained/")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(src/kernels/avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties(src/kernels/avx512.c PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512bw")
else()
    list(FILTER sources EXCLUDE REGEX "/kernels/avx[0-9]+\\.c$")
endif()
add_library(objects OBJECT ${sources})
target_include_directories(objects PUBLIC include src)
target_compile_definitions(objects PRIVATE HLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(objects PUBLIC PkgConfig::DEPENDENCIES Threads::Threads m ${CMAKE_DL_LIBS})
include(cmake/formats.cmake)
include(cmake/report.cmake)

add_library(library SHARED)
add_library(hld::hld ALIAS library)
target_link_libraries(library PRIVATE objects)
target_sources(library INTERFACE FILE_SET HEADERS BASE_DIRS include FILES include/hld.h)
set_target_properties(library PROPERTIES OUTPUT_NAME hld EXPORT_NAME hld LIBRARY_OUTPUT_DIRECTORY lib
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The library finds the shipped models beside itself.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/lib/hld-models SYMBOLIC)

include(cmake/pretrained.cmake)

# Linked twice, since libhld lies elsewhere in the build tree than once installed.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_library(command OBJECT ${command_sources})
embed_files(command ${PROJECT_SOURCE_DIR}/cli/man_page.roff)
target_link_libraries(command PUBLIC library ${CMAKE_DL_LIBS})
add_executable(hld)
add_executable(installed_hld)
target_link_libraries(hld PRIVATE command)
target_link_libraries(installed_hld PRIVATE command)
set_target_properties(hld PROPERTIES BUILD_WITH_INSTALL_RPATH OFF)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(installed_hld PROPERTIES OUTPUT_NAME hld RUNTIME_OUTPUT_DIRECTORY bin
                      INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

# Relative to itself, so that it holds under `cmake --install --prefix` too.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hld.pc.in hld.pc @ONLY)
install(TARGETS installed_hld)
install(TARGETS library EXPORT hld FILE_SET HEADERS)
install(PACKAGE_INFO hld EXPORT hld DEFAULT_TARGETS hld) # For find_package(hld).
install(FILES ${PROJECT_BINARY_DIR}/hld.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY models/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/hld-models)
install(FILES LICENSE TYPE DOC)

# The command writes its own man page, and the shells ask it what to complete.
add_custom_command(OUTPUT hld.1 COMMAND hld --man > hld.1 DEPENDS hld)
add_custom_target(man_page ALL DEPENDS hld.1)
install(FILES ${PROJECT_BINARY_DIR}/hld.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES cli/shells/hld.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME hld)
install(FILES cli/shells/hld.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _hld)
install(FILES cli/shells/hld.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

pkg_check_modules(HTTP IMPORTED_TARGET libmicrohttpd)
if(HTTP_FOUND)
    add_subdirectory(server)
else()
    message(WARNING "Building without `hld serve`, which needs libmicrohttpd.")
endif()

if(SKBUILD OR HLD_PYTHON)
    add_subdirectory(python)
endif()

if(HLD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
