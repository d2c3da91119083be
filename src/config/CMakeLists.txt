hallpass_module(config USES model extract PACKAGES yaml-0.1 expat jansson)
