hallpass_module(extract USES model PACKAGES expat zlib)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(generator ${PROJECT_SOURCE_DIR}/tools/html_tables.py)
set(names ${CMAKE_CURRENT_SOURCE_DIR}/html/names.h)
add_custom_command(
    OUTPUT html_tables.c
    COMMAND Python3::Interpreter ${generator} ${names} html_tables.c
    DEPENDS ${generator} ${names}
    COMMENT "Generating the tables of HTML names and entities"
    VERBATIM)
target_sources(hallpass_extract PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/html_tables.c)
