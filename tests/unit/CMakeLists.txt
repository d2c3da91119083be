# tests/unit/MODULE/test_NAME.c becomes the test MODULE_NAME, linked to that module.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(test_support PUBLIC hallpass_base)
hallpass_link_packages(test_support PUBLIC cmocka jansson)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${tests})
    string(REGEX MATCH "^(.+)/test_(.+)\\.c$" _ ${source})
    set(module ${CMAKE_MATCH_1})
    set(name ${module}_${CMAKE_MATCH_2})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hallpass_${module} test_support)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# Logins and links are tested on pages, which `extract` reads.
foreach(name auth_login auth_login_forms auth_indicators scope_action_links)
    target_link_libraries(${name} PRIVATE hallpass_extract)
endforeach()
