hallpass_module(output USES model PACKAGES libisal libzip jansson sqlite3>=3.24)
