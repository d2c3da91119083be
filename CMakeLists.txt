cmake_minimum_required(VERSION 3.20)
project(hallpass VERSION 0.2.0 LANGUAGES C DESCRIPTION "A crawler for sites behind a login")

option(HALLPASS_WERROR "Treat compiler warnings as errors" OFF)
option(HALLPASS_TESTS "Build the unit tests, which need cmocka" OFF)
option(HALLPASS_FUZZ "Build the fuzzers, which need clang; tests/fuzz/run sets this" OFF)
set(HALLPASS_SANITIZE "" CACHE STRING "Sanitizers to build with, as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Modules.cmake)

# From the bottom layer up; ARCHITECTURE.md says which may include which.
foreach(module base url keywords model frontier scope routes auth fetch extract output documents request session render cluster push crawl config cli)
    add_subdirectory(src/${module})
endforeach()

include(cmake/Install.cmake)

if(HALLPASS_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
endif()
if(HALLPASS_TESTS OR HALLPASS_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
