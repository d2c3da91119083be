hallpass_module(model USES keywords)
