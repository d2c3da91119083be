# Makes each NAME.js of this folder the constant NAME_JS of scripts.h.
file(GLOB scripts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})

set(source "#include \"fetch/browser/scripts.h\"\n")
foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    string(TOUPPER ${name} constant)
    file(READ ${script} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND source "static const unsigned char ${name}[] = {${bytes}};\n"
                         "const str ${constant}_JS = {(const char *)${name}, sizeof ${name}};\n")
endforeach()

file(CONFIGURE OUTPUT browser_scripts.c CONTENT "${source}")
target_sources(hallpass_fetch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/browser_scripts.c)
