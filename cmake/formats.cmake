# The libraries that read documents.
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET libmd)
target_link_libraries(objects PUBLIC PkgConfig::FORMATS)
