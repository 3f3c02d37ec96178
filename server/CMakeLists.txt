# `hld serve` runs this program, so that the other commands never load libmicrohttpd and its TLS.
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)

file(GLOB server_sources CONFIGURE_DEPENDS *.c)
file(GLOB page_files CONFIGURE_DEPENDS page/* openapi.json)
list(FILTER server_sources EXCLUDE REGEX "/main\\.c$")
add_library(server_objects OBJECT ${server_sources})
embed_files(server_objects ${page_files})
target_include_directories(server_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(server_objects PUBLIC PkgConfig::HTTP PkgConfig::JSON Threads::Threads m)

add_executable(hld-serve main.c)
embed_files(hld-serve ${VIEW_FILES})
target_link_libraries(hld-serve PRIVATE server_objects library)
set_target_properties(hld-serve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      INSTALL_RPATH "$ORIGIN")
install(TARGETS hld-serve DESTINATION ${CMAKE_INSTALL_LIBDIR})
