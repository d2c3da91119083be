hallpass_module(auth USES model)
