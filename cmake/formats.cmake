# The libraries that read documents. libcsv has no pkg-config file.
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET libmd libisal minizip expat gumbo)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(objects PUBLIC PkgConfig::FORMATS ${CSV_LIBRARY})
