/* Picks out of the settings what is masked in content: passwords, and other values if they look random. */
#include "base/codec.h"
#include "keywords/keywords.h"
#include "keywords/secrets.h"
#include "request/secrets/secrets.h"

/* Stars in place of a word such as "password" would break the markup, and give the password away. */
static void add_spelling(str password)
{
    bool is_lower_case = true;
    for (size_t i = 0; i < password.len; i++)
        is_lower_case = is_lower_case && ascii_is_lower(password.ptr[i]);
    mask_add(password, is_lower_case && keyword_flags_of(password) ? MASK_OPTION : MASK_PASSWORD);
}

/* A page's text squeezes white space, and in a table's code it escapes a bar but no backslash. */
static void add_password(str password)
{
    struct buf squeezed = {0}, in_table = {0};
    for (str rest = password, word; (word = str_next_word(&rest)).len;) {
        buf_add(&squeezed, squeezed.len ? S(" ") : S(""));
        buf_add(&squeezed, word);
    }
    for (size_t i = 0; i < squeezed.len; i++)
        buf_add(&in_table, squeezed.data[i] == '|' ? S("\\|") : (str){&squeezed.data[i], 1});
    add_spelling(password);
    if (squeezed.len >= MIN_MASKED_LENGTH) {
        add_spelling(buf_str(&squeezed));
        add_spelling(buf_str(&in_table));
    }
    buf_release(&squeezed);
    buf_release(&in_table);
}

static void add_value(str name, str value)
{
    if (name_is_password(name))
        add_password(value);
    else if (mask_suits_token(value))
        mask_add(value, MASK_TOKEN);
}

/* A Basic header is masked whole, however short its password. */
static void add_rule(const struct password_rule *rule)
{
    struct buf pair = {0}, encoded = {0};
    if (rule->style != RULE_WEBMIRROR)
        buf_printf(&pair, "%.*s:", STR_ARG(rule->user));
    buf_add(&pair, secret_reveal(rule->password));
    base64_encode(&encoded, buf_str(&pair));
    str password = buf_str(&pair);
    str_next(&password, ':');
    add_password(password);
    if (password.len)
        mask_add(buf_str(&encoded), MASK_PASSWORD);
    buf_release(&pair);
    buf_release(&encoded);
}

static void add_posted_fields(str data)
{
    struct buf decoded = {0};
    for (str name, value; url_query_next(&data, &name, &value); decoded.len = 0) {
        url_form_decode(&decoded, value);
        add_value(name, buf_str(&decoded));
    }
    buf_release(&decoded);
}

/* A header such as X-Tenant may hold the id of content. */
static void add_header(const struct secret_field *header)
{
    str value = secret_reveal(header->value);
    size_t space = str_find_last(value, ' ');
    if (name_means_login(header->name) || name_is_key(header->name))
        add_value(header->name, space == STR_NONE ? value : str_skip(value, space + 1));
}

static void add_identity(const struct identity *identity)
{
    add_password(secret_reveal(identity->password));
    add_value(S(""), secret_reveal(identity->bearer));
    add_posted_fields(secret_reveal(identity->login.data));
    VEC_EACH (field, &identity->login.fields)
        add_value(field->name, secret_reveal(field->value));
    VEC_EACH (header, &identity->headers)
        add_header(header);
    VEC_EACH (header, &identity->login.headers)
        add_header(header);
}

void secrets_add_given(const struct settings *settings)
{
    VEC_EACH (identity, &settings->auth.identities)
        add_identity(*identity);
    VEC_EACH (rule, &settings->auth.rules)
        add_rule(rule);
    VEC_EACH (proxy, &settings->auth.proxies)
        add_rule(&proxy->login);
}
