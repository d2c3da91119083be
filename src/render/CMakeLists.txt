hallpass_module(render USES session scope PACKAGES jansson)
