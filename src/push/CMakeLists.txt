hallpass_module(push USES request PACKAGES jansson)
