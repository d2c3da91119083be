hallpass_module(request USES auth fetch extract output)
