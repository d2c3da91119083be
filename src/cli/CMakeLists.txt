hallpass_module(cli USES config crawl PACKAGES jansson EXCEPT "/main\\.c$")
