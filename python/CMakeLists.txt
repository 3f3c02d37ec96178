# The Python package. The build tree gets a copy for the tests, and scikit-build-core packs the
# component `python` into the wheel.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# The stable ABI, so that one wheel serves every Python from 3.11 on.
file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
add_library(native MODULE ${native_sources})
target_compile_definitions(native PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN)
target_link_libraries(native PRIVATE library Python::Module)
set_target_properties(native PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY hld INSTALL_RPATH "$ORIGIN/lib")

if(NOT SKBUILD)
    set_target_properties(native PROPERTIES BUILD_WITH_INSTALL_RPATH OFF)
    file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hld/*.py)
    foreach(module IN LISTS modules)
        configure_file(${module} ${module} COPYONLY)
    endforeach()
    return()
endif()

# A wheel cannot hold links, so each library is one file, under the name that the loader asks for.
set_target_properties(library PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(installed_hld PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS native DESTINATION hld COMPONENT python)
install(TARGETS installed_hld DESTINATION hld/bin COMPONENT python)

# libhld looks beside itself for the rest.
install(DIRECTORY ../models/ DESTINATION hld/lib/hld-models COMPONENT python)
foreach(part IN ITEMS library pretrained hld-serve)
    if(TARGET ${part})
        install(TARGETS ${part} LIBRARY DESTINATION hld/lib COMPONENT python NAMELINK_SKIP
                RUNTIME DESTINATION hld/lib COMPONENT python)
    endif()
endforeach()
