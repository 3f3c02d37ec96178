# hex_to_base64(OUT HEX) for a SHA-256 digest: CMake gives it in hexadecimal, browsers want base 64.
function(hex_to_base64 out hex)
    set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
    foreach(first_bit RANGE 0 252 6)
        math(EXPR first_digit "${first_bit} / 4")
        string(SUBSTRING ${hex}0 ${first_digit} 2 digits)
        math(EXPR value "(0x${digits} >> (2 - ${first_bit} % 4)) & 63")
        string(SUBSTRING ${alphabet} ${value} 1 letter)
        string(APPEND encoded ${letter})
    endforeach()
    set(${out} ${encoded}= PARENT_SCOPE)
endfunction()

# embed_files(TARGET FILE...) builds each text file into the target. For view.js it defines the
# strings view_js and view_js_digest, which is how a content security policy names that content.
function(embed_files target)
    foreach(path IN LISTS ARGN)
        get_filename_component(name ${path} NAME)
        string(MAKE_C_IDENTIFIER ${name} name)
        file(SHA256 ${path} digest)
        hex_to_base64(digest ${digest})
        string(APPEND source "const char ${name}[] = {\n#embed \"${path}\" suffix(,)\n0};\n"
                             "const char ${name}_digest[] = \"sha256-${digest}\";\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    endforeach()
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded.c)
    file(CONFIGURE OUTPUT ${generated} CONTENT "${source}" @ONLY)
    # #embed gives bytes from 0 to 255.
    set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -funsigned-char)
    target_sources(${target} PRIVATE ${generated})
endfunction()
