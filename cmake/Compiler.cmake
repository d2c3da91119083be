set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# CMake would pad the build tree's run path with empty entries, which make the loader search the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
# Asserts guard the impossible and cost nothing measurable, so releases keep them.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -D_FORTIFY_SOURCE=2")

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 HALLPASS_VERSION="${PROJECT_VERSION}")
add_compile_options(
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wvla
    -Wstrict-prototypes -Wmissing-prototypes -fstack-protector-strong -fvisibility=hidden -fno-plt
    "SHELL:-include ${PROJECT_SOURCE_DIR}/src/base/banned.h")
add_link_options(-Wl,--as-needed -Wl,-z,relro)

# Much of a page's cost is small calls between modules. Checked builds go without, and link sooner.
include(CheckIPOSupported)
if(NOT HALLPASS_TESTS AND NOT HALLPASS_SANITIZE)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

if(HALLPASS_WERROR)
    # A newer library may deprecate a call whose successor Debian 12 lacks.
    add_compile_options(-Werror -Wno-error=deprecated-declarations)
endif()
if(HALLPASS_SANITIZE)
    add_compile_options(-fsanitize=${HALLPASS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${HALLPASS_SANITIZE})
endif()
if(HALLPASS_FUZZ)
    add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_C_COMPILER_LAUNCHER)
    set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
endif()
