#include "fetch/address.h"

#include <netinet/in.h>

#include "base/mem.h"
#include "url/ip.h"

static const struct ip_network special[] = {
    {IP_V4(0, 0, 0, 0), IP_V4_BITS(8)},      /* this host */
    {IP_V4(10, 0, 0, 0), IP_V4_BITS(8)},     /* private */
    {IP_V4(100, 64, 0, 0), IP_V4_BITS(10)},  /* behind a carrier's NAT */
    {IP_V4(127, 0, 0, 0), IP_V4_BITS(8)},    /* loopback */
    {IP_V4(169, 254, 0, 0), IP_V4_BITS(16)}, /* link-local */
    {IP_V4(172, 16, 0, 0), IP_V4_BITS(12)},  /* private */
    {IP_V4(192, 0, 0, 0), IP_V4_BITS(24)},   /* protocol assignments */
    {IP_V4(192, 168, 0, 0), IP_V4_BITS(16)}, /* private */
    {IP_V4(198, 18, 0, 0), IP_V4_BITS(15)},  /* benchmarking */
    {IP_V4(224, 0, 0, 0), IP_V4_BITS(3)},    /* multicast, reserved and broadcast */
};

static const struct ip_network ipv4 = {IP_V4(0, 0, 0, 0), IP_V4_BITS(0)};
static const struct ip_network global_ipv6 = {{{0x20}}, 3};
static const struct ip_network nat64 = {{{0x00, 0x64, 0xff, 0x9b}}, 96};
static const struct ip_network six_to_four = {{{0x20, 0x02}}, 16};

static bool ip_is_public(struct ip ip)
{
    if (ip_network_contains(&nat64, &ip))
        ip = ip_from_v4(ip.bytes + 12);
    else if (ip_network_contains(&six_to_four, &ip))
        ip = ip_from_v4(ip.bytes + 2);
    if (!ip_network_contains(&ipv4, &ip))
        return ip_network_contains(&global_ipv6, &ip);
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (ip_network_contains(&special[i], &ip))
            return false;
    return true;
}

bool address_is_public(const struct sockaddr *address)
{
    const void *any = address;
    if (address->sa_family == AF_INET)
        return ip_is_public(ip_from_v4(&((const struct sockaddr_in *)any)->sin_addr));
    if (address->sa_family != AF_INET6)
        return false;
    struct ip ip;
    memcpy(ip.bytes, &((const struct sockaddr_in6 *)any)->sin6_addr, sizeof ip.bytes);
    return ip_is_public(ip);
}

bool address_text_is_public(str text)
{
    struct ip ip;
    return ip_parse(text, &ip) && ip_is_public(ip);
}

bool host_looks_public(str host)
{
    struct ip ip;
    if (ip_parse(host, &ip))
        return ip_is_public(ip);
    if (str_ends(host, S(".")))
        host.len--;
    return str_find_char(host, '.') != STR_NONE && !str_ends(host, S(".localhost"));
}
