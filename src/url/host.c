#include "url/host.h"

#include <arpa/inet.h>
#include <idn2.h>

#include "url/url.h"

enum {
    IPV4_PARTS = 4,
    IPV6_PIECES = 8,
};

/* Decimal, 0x hexadecimal or 0 octal. What is too large for an address stays too large. */
static bool parse_ipv4_number(str text, uint64_t *number)
{
    if (!text.len)
        return false;
    int radix = str_take(&text, S("0x")) ? 16 : text.ptr[0] == '0' ? 8 : 10;
    *number = 0;
    for (size_t i = 0; i < text.len; i++) {
        int digit = ascii_hex_value(text.ptr[i]);
        if (digit < 0 || digit >= radix)
            return false;
        if (*number <= UINT32_MAX)
            *number = *number * radix + digit;
    }
    return true;
}

static str without_final_dot(str domain)
{
    return str_ends(domain, S(".")) ? str_head(domain, domain.len - 1) : domain;
}

static bool ends_in_number(str domain)
{
    domain = without_final_dot(domain);
    size_t dot = str_find_last(domain, '.');
    str last = dot == STR_NONE ? domain : str_skip(domain, dot + 1);
    size_t digits = 0;
    while (digits < last.len && ascii_is_digit(last.ptr[digits]))
        digits++;
    uint64_t number;
    return (digits && digits == last.len) || parse_ipv4_number(last, &number);
}

/* The last of up to four numbers fills all the bytes that the others left. */
static bool parse_ipv4(str text, uint32_t *address)
{
    text = without_final_dot(text);
    *address = 0;
    for (int part = 0; part < IPV4_PARTS; part++) {
        bool is_last = str_find_char(text, '.') == STR_NONE;
        int bits_left = 8 * (IPV4_PARTS - part);
        uint64_t number;
        if (!parse_ipv4_number(str_next(&text, '.'), &number) || number >> (is_last ? bits_left : 8))
            return false;
        *address |= (uint32_t)(is_last ? number : number << (bits_left - 8));
        if (is_last)
            return true;
    }
    return false;
}

static bool add_ipv4(struct buf *out, str text)
{
    uint32_t address;
    if (!parse_ipv4(text, &address))
        return false;
    for (int shift = 24; shift >= 0; shift -= 8) {
        buf_add_u64(out, address >> shift & 0xFF);
        if (shift)
            buf_add_char(out, '.');
    }
    return true;
}

/* Unlike inet_ntop(), the standard never writes the last pieces as an IPv4 address. */
static void add_ipv6_pieces(struct buf *out, const uint16_t pieces[IPV6_PIECES])
{
    int gap_end = 0, gap_length = 0;
    for (int i = 0, zeros = 0; i < IPV6_PIECES; i++) {
        zeros = pieces[i] ? 0 : zeros + 1;
        if (zeros > MAX(gap_length, 1)) {
            gap_length = zeros;
            gap_end = i + 1;
        }
    }
    for (int i = 0; i < IPV6_PIECES; i++) {
        if (i < gap_end - gap_length || i >= gap_end)
            buf_printf(out, "%s%x", i && i != gap_end ? ":" : "", ntohs(pieces[i]));
        else if (i == gap_end - 1)
            buf_add(out, S("::"));
    }
}

static bool add_ipv6(struct buf *out, str bracketed)
{
    char text[INET6_ADDRSTRLEN] = {0};
    uint16_t pieces[IPV6_PIECES];
    if (!str_ends(bracketed, S("]")) || bracketed.len - 2 >= sizeof text)
        return false;
    memcpy(text, bracketed.ptr + 1, bracketed.len - 2);
    if (strlen(text) != bracketed.len - 2 || inet_pton(AF_INET6, text, pieces) != 1)
        return false;
    buf_add_char(out, '[');
    add_ipv6_pieces(out, pieces);
    buf_add_char(out, ']');
    return true;
}

static bool is_ascii(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] & 0x80)
            return false;
    return true;
}

/* Whether transitional processing would make another name of it: sharp s, final sigma and the joiners. */
static bool has_deviation(const char *label)
{
    return strstr(label, "\u00DF") || strstr(label, "\u03C2") || strstr(label, "\u200C") ||
           strstr(label, "\u200D");
}

static bool add_international_label(struct buf *out, str label)
{
    if (str_find_char(label, '\0') != STR_NONE)
        return false;
    char *text = mem_checked(strndup(label.ptr, label.len));
    char *ascii = NULL;
    int status = idn2_to_ascii_8z(text, &ascii, IDN2_NONTRANSITIONAL);
    /* Browsers take symbols and emoji, and libidn2 does so only in its transitional mode. */
    if (status == IDN2_DISALLOWED && !has_deviation(text))
        status = idn2_to_ascii_8z(text, &ascii, IDN2_TRANSITIONAL);
    if (status == IDN2_OK)
        buf_add(out, str_of(ascii));
    idn2_free(ascii);
    free(text);
    return status == IDN2_OK;
}

/* Label by label, as libidn2 refuses plain labels that browsers take: "-x", "ab--c" and empty ones. */
static bool add_international(struct buf *out, str domain)
{
    for (;;) {
        bool is_last = str_find_char(domain, '.') == STR_NONE;
        str label = str_next(&domain, '.');
        if (is_ascii(label) && !str_starts_nocase(label, S("xn--")))
            buf_add(out, label);
        else if (!add_international_label(out, label))
            return false;
        if (is_last)
            return true;
        buf_add_char(out, '.');
    }
}

/* False if it holds a forbidden domain code point. */
static bool lower_domain(struct buf *domain)
{
    for (size_t i = 0; i < domain->len; i++) {
        unsigned char c = domain->data[i];
        if (!ascii_is_alnum(c) && c != '.' && (c <= ' ' || c > '~' || strchr("#%/:<>?@[\\]^|", c)))
            return false;
        domain->data[i] = ascii_lower((char)c);
    }
    return domain->len > 0;
}

static bool to_ascii(struct buf *domain)
{
    if (is_ascii(buf_str(domain)))
        return true;
    struct buf ascii = {0};
    bool valid = add_international(&ascii, buf_str(domain));
    buf_release(domain);
    *domain = ascii;
    return valid;
}

bool host_add(struct buf *out, str input)
{
    if (str_starts(input, S("[")))
        return add_ipv6(out, input);
    struct buf domain = {0};
    url_percent_decode(&domain, input);
    bool valid = to_ascii(&domain) && lower_domain(&domain);
    if (valid && ends_in_number(buf_str(&domain)))
        valid = add_ipv4(out, buf_str(&domain));
    else if (valid)
        buf_add(out, buf_str(&domain));
    buf_release(&domain);
    return valid;
}

bool host_is_address(str host)
{
    return str_starts(host, S("[")) || ends_in_number(host);
}
