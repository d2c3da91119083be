hallpass_module(cli USES config crawl push PACKAGES jansson EXCEPT "/main\\.c$")

add_executable(hallpass main.c)
target_link_libraries(hallpass PRIVATE hallpass_cli)
set_target_properties(hallpass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
