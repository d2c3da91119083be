hallpass_module(crawl USES frontier scope auth fetch extract output PACKAGES jansson)
