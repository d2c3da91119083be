hallpass_module(session USES request cluster PACKAGES jansson)
