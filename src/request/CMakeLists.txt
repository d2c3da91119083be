hallpass_module(request USES auth documents fetch extract output)
