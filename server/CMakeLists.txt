# `hld serve` runs this program, so that the other commands never load libmicrohttpd and its TLS.
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)

file(GLOB server_sources CONFIGURE_DEPENDS *.c)
file(GLOB page_files CONFIGURE_DEPENDS page/* openapi.json)
add_executable(hld-serve ${server_sources})
embed_files(hld-serve ${VIEW_FILES} ${page_files})
target_link_libraries(hld-serve PRIVATE library PkgConfig::HTTP PkgConfig::JSON Threads::Threads m)
set_target_properties(hld-serve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      INSTALL_RPATH "$ORIGIN")
install(TARGETS hld-serve DESTINATION ${CMAKE_INSTALL_LIBDIR})
