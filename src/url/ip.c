#include "url/ip.h"

#include <arpa/inet.h>

struct ip ip_from_v4(const void *four_bytes)
{
    struct ip ip = IP_V4(0, 0, 0, 0);
    memcpy(ip.bytes + 12, four_bytes, 4);
    return ip;
}

bool ip_parse(str text, struct ip *ip)
{
    if (str_ends(text, S("]")) && str_take(&text, S("[")))
        text.len--;
    char terminated[INET6_ADDRSTRLEN] = "";
    if (!text.len || text.len >= sizeof terminated)
        return false;
    memcpy(terminated, text.ptr, text.len);
    *ip = (struct ip)IP_V4(0, 0, 0, 0);
    return inet_pton(AF_INET, terminated, ip->bytes + 12) == 1 ||
           inet_pton(AF_INET6, terminated, ip->bytes) == 1;
}

bool ip_network_parse(str text, struct ip_network *network)
{
    str address = str_next(&text, '/');
    uint64_t most = str_find_char(address, ':') == STR_NONE ? 32 : 128;
    uint64_t bits = most;
    if (!ip_parse(address, &network->first) || (text.len && !str_to_u64(text, &bits)) || bits > most)
        return false;
    network->bits = (unsigned)(128 - most + bits);
    return true;
}

bool ip_network_contains(const struct ip_network *network, const struct ip *ip)
{
    unsigned whole = network->bits / 8, rest = network->bits % 8;
    return memcmp(network->first.bytes, ip->bytes, whole) == 0 &&
           (!rest || (network->first.bytes[whole] ^ ip->bytes[whole]) >> (8 - rest) == 0);
}
