hallpass_module(request USES crawl auth fetch extract output)
