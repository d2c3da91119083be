#include "fetch/browser/tokens.h"

#include <jansson.h>

#include "base/mask.h"
#include "keywords/secrets.h"
#include "keywords/words.h"

enum {
    MAX_ANSWER_SIZE = 1 << 20,
    MAX_DEPTH = 8,
};

static void mask_token(str value)
{
    if (mask_suits_token(value))
        mask_release(mask_hold(value, true));
}

/* Three parts in base64, of which the first two are JSON objects. */
static bool is_jwt(str value)
{
    return str_starts(str_next(&value, '.'), S("eyJ")) && str_starts(str_next(&value, '.'), S("eyJ")) &&
           value.len;
}

void tokens_mask_stored(str name, str value)
{
    if (name_means_login(name) || is_jwt(value))
        mask_token(value);
}

static bool names_credential(str name)
{
    return name_means_login(name) || name_is_key(name);
}

/* `Bearer TOKEN`, or a scheme's parameters: `Token="TOKEN", Client="Web"`. */
void tokens_mask_sent(str name, str value)
{
    if (!names_credential(name))
        return;
    for (str word; (word = str_next_word(&value)).len;) {
        for (str part; (part = str_next(&word, ',')).len;) {
            str content = part, parameter = str_next(&content, '=');
            if (str_take(&content, S("\"")))
                content = str_next(&content, '"');
            else
                mask_token(part);
            if (names_credential(parameter))
                mask_token(content);
        }
    }
}

/* OAuth 2's and OpenID Connect's names, and those that say what they are for: "authToken". */
static bool names_login_token(str name)
{
    str purpose = str_head(name, name.len - strlen("token")), rest = purpose;
    return str_is_one_of(word_next(&rest), "access refresh id") || name_means_login(purpose);
}

static void search(json_t *value, bool answers_login, unsigned depth)
{
    if (depth > MAX_DEPTH)
        return;
    for (size_t i = 0; i < json_array_size(value); i++)
        search(json_array_get(value, i), answers_login, depth + 1);
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each)) {
        str name = str_of(json_object_iter_key(each));
        json_t *member = json_object_iter_value(each);
        if (!json_is_string(member))
            search(member, answers_login, depth + 1);
        else if (name_is_token(name) && (answers_login || names_login_token(name)))
            mask_token(str_of(json_string_value(member)));
    }
}

void tokens_mask_received(str body, bool answers_login)
{
    if (body.len > MAX_ANSWER_SIZE || str_find_nocase(body, S("token\"")) == STR_NONE)
        return;
    json_t *value = json_loadb(body.ptr, body.len, 0, NULL);
    search(value, answers_login, 0);
    json_decref(value);
}
