hallpass_module(output USES model PACKAGES libisal libzip jansson)
