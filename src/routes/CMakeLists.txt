hallpass_module(routes USES model)
