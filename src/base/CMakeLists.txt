hallpass_module(base PACKAGES libpcre2-8)
hallpass_link_packages(hallpass_base PUBLIC libuv libcrypto libxxhash)
target_link_libraries(hallpass_base PUBLIC Threads::Threads unistring)
