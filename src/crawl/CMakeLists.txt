hallpass_module(crawl USES render cluster PACKAGES jansson)
