hallpass_module(output USES model)
