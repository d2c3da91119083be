hallpass_module(frontier USES model)
