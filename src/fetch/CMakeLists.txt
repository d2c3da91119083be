hallpass_module(fetch USES model PACKAGES libcurl>=7.87 libssl libdeflate zlib libbrotlidec libzstd jansson)
include(browser/scripts.cmake)
