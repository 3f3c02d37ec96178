# libhld-pretrained: the parts that need heavy libraries. libhld loads it from beside itself when a
# model or a job asks for it. It links its own copy of the core, and exports only exports.c.

pkg_check_modules(PRETRAINED IMPORTED_TARGET libcurl libcrypto libpcre2-8)
find_library(MSGPACK_LIBRARY NAMES msgpack-c msgpackc) # Debian 13's pkg-config file for it is broken.
find_package(OpenMP COMPONENTS C)
find_path(DNNL_INCLUDE oneapi/dnnl/dnnl.h)
find_library(DNNL_LIBRARY dnnl)
find_path(XGBOOST_INCLUDE xgboost/c_api.h)
find_library(XGBOOST_LIBRARY xgboost)
if(NOT (PRETRAINED_FOUND AND MSGPACK_LIBRARY AND OpenMP_C_FOUND AND DNNL_INCLUDE AND DNNL_LIBRARY
        AND XGBOOST_INCLUDE AND XGBOOST_LIBRARY))
    message(WARNING "Building without --method hld, annotate --syntax and pull, which need oneDNN, "
                    "XGBoost, OpenMP, libcurl, OpenSSL, PCRE2 and msgpack-c.")
    return()
endif()

file(GLOB_RECURSE pretrained_sources CONFIGURE_DEPENDS src/pretrained/*.c)
add_library(pretrained_objects OBJECT ${pretrained_sources})
target_include_directories(pretrained_objects SYSTEM PUBLIC ${DNNL_INCLUDE} ${XGBOOST_INCLUDE})
target_compile_definitions(pretrained_objects PRIVATE HLD_VERSION="${PROJECT_VERSION}")
# Its results are equal across processors only within a tolerance, so it may fuse multiply-adds.
target_compile_options(pretrained_objects PRIVATE -ffp-contract=fast -fno-math-errno
                       -fno-trapping-math)
target_link_libraries(pretrained_objects PUBLIC objects PkgConfig::PRETRAINED ${MSGPACK_LIBRARY}
                      OpenMP::OpenMP_C ${DNNL_LIBRARY} ${XGBOOST_LIBRARY})

add_library(pretrained SHARED)
target_link_libraries(pretrained PRIVATE pretrained_objects objects)
target_link_options(pretrained PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/pretrained.map")
set_target_properties(pretrained PROPERTIES OUTPUT_NAME hld-pretrained LIBRARY_OUTPUT_DIRECTORY lib
                      SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS pretrained LIBRARY NAMELINK_SKIP)
