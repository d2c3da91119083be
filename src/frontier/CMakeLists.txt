hallpass_module(frontier USES model PACKAGES sqlite3 EXCEPT "/frontier/postgres/")
