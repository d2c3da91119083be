hallpass_module(cluster USES session frontier scope PACKAGES jansson)
