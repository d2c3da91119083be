hallpass_module(extract USES model)
