hallpass_module(keywords USES url)
