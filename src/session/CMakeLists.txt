hallpass_module(session USES request PACKAGES jansson)
