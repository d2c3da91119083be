hallpass_module(config USES model)
