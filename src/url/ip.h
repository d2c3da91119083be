/* IP addresses and networks. IPv4 is kept in its IPv6-mapped form, so one comparison serves both. */
#pragma once

#include "base/str.h"

struct ip {
    uint8_t bytes[16];
};

struct ip_network {
    struct ip first;
    unsigned bits;
};

/* For initializers. */
#define IP_V4(a, b, c, d) \
    { \
        { \
            [10] = 0xff, 0xff, a, b, c, d \
        } \
    }
#define IP_V4_BITS(bits) (96 + (bits))

struct ip ip_from_v4(const void *four_bytes);
/* An IPv6 address may stand in brackets. */
bool ip_parse(str text, struct ip *ip);

/* "10.0.0.0/8", or one address. */
bool ip_network_parse(str text, struct ip_network *network);
bool ip_network_contains(const struct ip_network *network, const struct ip *ip);
