hallpass_module(documents USES model extract PACKAGES expat libzip)
