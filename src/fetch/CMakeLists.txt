hallpass_module(fetch USES model PACKAGES libcurl libssl libdeflate zlib libbrotlidec libzstd jansson)
include(browser/scripts.cmake)
