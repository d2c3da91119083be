hallpass_module(fetch USES model)
