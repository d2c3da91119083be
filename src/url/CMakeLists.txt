hallpass_module(url USES base PACKAGES libidn2 libpsl)
