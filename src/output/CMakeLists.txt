hallpass_module(output USES model PACKAGES libisal libzip jansson sqlite3>=3.24)
target_link_libraries(hallpass_output PRIVATE m)
