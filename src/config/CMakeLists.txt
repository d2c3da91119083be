hallpass_module(config USES model PACKAGES yaml-0.1 expat jansson)
