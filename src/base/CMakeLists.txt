hallpass_module(base PACKAGES libpcre2-8)
hallpass_link_packages(hallpass_base PUBLIC libuv>=1.44 libcrypto libxxhash)
target_link_libraries(hallpass_base PUBLIC Threads::Threads unistring)
