hallpass_module(crawl USES render cluster routes PACKAGES jansson)
