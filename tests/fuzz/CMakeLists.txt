# targets/NAME.c becomes the program fuzz_NAME. With HALLPASS_FUZZ it is a libFuzzer;
# otherwise it is a test that replays corpus/NAME.
add_library(fuzz_support STATIC support/fuzz.c support/documents.c support/loading.c)
target_include_directories(fuzz_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_support PUBLIC hallpass_auth hallpass_config hallpass_documents hallpass_extract hallpass_output hallpass_request hallpass_scope)

# Both are always compiled, so that neither rots and the linters see them.
foreach(driver explore replay)
    add_library(fuzz_${driver} OBJECT support/${driver}.c)
    target_link_libraries(fuzz_${driver} PUBLIC fuzz_support)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
add_custom_target(fuzzers)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    add_dependencies(fuzzers fuzz_${name})
    if(name MATCHES "^(cookies|curl|harvest|rdf)$")
        target_link_options(fuzz_${name} PRIVATE -Wl,--wrap=file_read) # see support/loading.c
    endif()
    if(HALLPASS_FUZZ)
        target_link_libraries(fuzz_${name} PRIVATE fuzz_explore)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
        file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}/*)
        add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
    endif()
endforeach()
