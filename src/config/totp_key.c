#include "config/totp_key.h"

#include "config/loader.h"

enum {
    MAX_PERIOD = 3600
};

static bool parse_base32(struct loader *loader, str text, struct value *value)
{
    char *bytes = arena_alloc(loader->arena, text.len);
    size_t length = 0;
    unsigned pending = 0, pending_bits = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (str_find_char(S(" -="), text.ptr[i]) != STR_NONE)
            continue;
        size_t digit = str_find_char(S("abcdefghijklmnopqrstuvwxyz234567"), ascii_lower(text.ptr[i]));
        if (digit == STR_NONE)
            return refuse(loader,
                          "is not base32 (A to Z and 2 to 7); give the setup key, not a one-time code");
        pending = pending << 5 | (unsigned)digit;
        pending_bits += 5;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            bytes[length++] = (char)(pending >> pending_bits);
        }
    }
    value->content = (str){bytes, length};
    return length >= 5 || refuse(loader, "is too short; give the setup key, not a one-time code");
}

static bool parse_number(struct loader *loader, str name, str text, unsigned min, unsigned max,
                         unsigned *number)
{
    uint64_t read = 0;
    if (!str_to_u64(text, &read) || read < min || read > max)
        return refuse(loader, "needs '%.*s' to be a number from %u to %u", STR_ARG(name), min, max);
    *number = (unsigned)read;
    return true;
}

static bool parse_hash(struct loader *loader, str text, enum totp_hash *hash)
{
    static const char *const names[] = {
        [TOTP_SHA1] = "SHA1 SHA-1", [TOTP_SHA256] = "SHA256 SHA-256", [TOTP_SHA512] = "SHA512 SHA-512"};
    for (*hash = 0; *hash < COUNT_OF(names); ++*hash)
        if (str_is_one_of(text, names[*hash]))
            return true;
    return refuse(loader, "needs 'algorithm' to be SHA1, SHA256 or SHA512");
}

static bool parse_parameter(struct loader *loader, str name, str text, struct value *value)
{
    struct totp_format *format = &value->totp_format;
    if (str_eq_nocase(name, S("secret"))) {
        secret_new(text); /* a page may show it without the rest of the URI */
        return parse_base32(loader, text, value);
    }
    if (str_eq_nocase(name, S("digits")))
        return parse_number(loader, name, text, TOTP_USUAL_DIGITS, TOTP_MAX_DIGITS, &format->digits);
    if (str_eq_nocase(name, S("period")))
        return parse_number(loader, name, text, 1, MAX_PERIOD, &format->period);
    return !str_eq_nocase(name, S("algorithm")) || parse_hash(loader, text, &format->hash);
}

bool parse_totp_key(struct loader *loader, str text, struct value *value)
{
    text = str_trim(text);
    if (!str_starts_nocase(text, S("otpauth")) || str_find_char(text, ':') == STR_NONE)
        return parse_base32(loader, text, value);
    if (!str_starts_nocase(text, S("otpauth://totp")))
        return refuse(loader, "is not for time-based codes; give a URI that starts with otpauth://totp/");
    str_next(&text, '?');
    for (str name, encoded; url_query_next(&text, &name, &encoded);) {
        struct buf decoded = {0};
        url_form_decode(&decoded, encoded);
        if (!parse_parameter(loader, name, arena_take_buf(loader->arena, &decoded), value))
            return false;
    }
    return value->content.len || refuse(loader, "has no 'secret'; quote the whole URI for the shell");
}
