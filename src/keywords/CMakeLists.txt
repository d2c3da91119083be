hallpass_module(keywords USES url PACKAGES jansson)
