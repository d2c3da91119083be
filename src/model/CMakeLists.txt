hallpass_module(model USES url)
