hallpass_module(scope USES model)
