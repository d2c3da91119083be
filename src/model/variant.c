#include "model/variant.h"

#include "keywords/parameters.h"
#include "keywords/phrase.h"
#include "keywords/secrets.h"
#include "keywords/words.h"
#include "model/media.h"
#include "model/route.h"

enum {
    MIN_STAMP_DIGITS = 9, /* seconds since 1970, or a random fraction */
    MIN_SIGNATURE_LENGTH = 16,
};

/* --- Fields. --- */

static size_t count_digits(str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        if (ascii_is_digit(text.ptr[i]))
            count++;
    return count;
}

str url_before_fields(const struct url *url)
{
    str address = url_without_query(url);
    return str_head(address, str_find_char(address, ';'));
}

bool url_fields(const struct url *url, struct fields *fields)
{
    fields->count = 0;
    str name, value;
    for (str rest = str_skip(url->href, url_before_fields(url).len + 1);
         url_query_next(&rest, &name, &value);) {
        if (fields->count == MAX_FIELDS)
            return false;
        bool is_bare = !value.len && count_digits(name);
        fields->items[fields->count++] = is_bare ? (struct field){S(""), name} : (struct field){name, value};
    }
    return true;
}

static bool is_address(str value)
{
    return str_find_char(value, '/') != STR_NONE || str_find_nocase(value, S("%2F")) != STR_NONE;
}

enum suspicion field_suspicion(struct field field)
{
    if (parameter_tracks(field.name) || parameter_names_signature(field.name) ||
        name_is_session_id(field.name) || parameter_guards_against_forgery(field.name) ||
        (is_address(field.value) && parameter_names_way_back(field.name)))
        return SUSPICION_BY_NAME;
    if (route_keeps_value(field.name, field.value) ||
        phrase_of(field.name).all & (KEYWORD_PAGING | KEYWORD_CURSOR))
        return SUSPICION_NONE;
    bool is_shaped = is_address(field.value) || word_is_random(field.value) ||
                     count_digits(field.value) >= MIN_STAMP_DIGITS;
    return is_shaped ? SUSPICION_BY_VALUE : SUSPICION_SLIGHT;
}

bool field_may_be_id(struct field field)
{
    return count_digits(field.value) && field_suspicion(field) <= SUSPICION_SLIGHT;
}

static void add_differences(const struct fields *own, const struct fields *others,
                            struct differences *differences)
{
    VEC_EACH (field, own) {
        bool has_name = false, has_value = false;
        VEC_EACH (other, others) {
            has_name |= str_eq(field->name, other->name);
            has_value |= str_eq(field->name, other->name) && str_eq(field->value, other->value);
        }
        if (!has_value)
            differences->items[differences->count++] =
                (struct difference){*field, field_suspicion(*field), has_name};
    }
}

bool url_differences(const struct url *a, const struct url *b, struct differences *differences)
{
    struct fields left, right;
    differences->count = 0;
    if (!url_fields(a, &left) || !url_fields(b, &right))
        return false;
    add_differences(&left, &right, differences);
    add_differences(&right, &left, differences);
    return true;
}

static uint64_t hash_field(struct field field, uint64_t seed)
{
    return hash64(field.value, hash64(field.name, seed));
}

/* --- Signatures. --- */

bool field_belongs_to_signature(struct field field)
{
    return parameter_names_signature(field.name) || parameter_goes_with_signature(field.name);
}

uint64_t url_signed_subject(const struct url *url)
{
    struct fields fields;
    if (url_query(url).len < MIN_SIGNATURE_LENGTH || !url_fields(url, &fields))
        return 0;
    bool is_signed = false;
    bool names_file = count_digits(url_path(url)) || media_url_is_document(url) ||
                      str_starts(media_type_of_url(url), S("image/"));
    uint64_t hash = hash64(url_before_fields(url), 0);
    VEC_EACH (field, &fields) {
        is_signed |= field->value.len >= MIN_SIGNATURE_LENGTH && parameter_names_signature(field->name);
        if (field_belongs_to_signature(*field))
            continue;
        names_file |= count_digits(field->value) || str_find_char(field->value, '.') != STR_NONE;
        hash = hash_field(*field, hash);
    }
    return is_signed && names_file ? hash | 1 : 0;
}

/* --- Pages. --- */

/* An anchor's parameters often echo the page's own. What a page embeds is a part of it. */
static uint64_t hash_link(const struct link *link, uint64_t hash)
{
    struct fields fields;
    hash = hash64(url_before_fields(&link->url), hash);
    if (link->role == ROLE_PAGE || !url_fields(&link->url, &fields))
        return hash;
    VEC_EACH (field, &fields)
        if (field_suspicion(*field) != SUSPICION_BY_NAME)
            hash = hash_field(*field, hash);
    return hash;
}

uint64_t document_gist(const struct document *document)
{
    if (!document->fingerprint.verbatim || document->has_too_much_text || document->has_too_many_links)
        return 0;
    uint64_t hash = document->fingerprint.verbatim;
    VEC_EACH (link, &document->links)
        if (link->role != ROLE_MENTION && !(link->flags & LINK_CANONICAL) && link->url.href.len)
            hash = hash_link(link, hash);
    return hash | 1;
}

static bool are_both_named(const struct entry *a, const struct entry *b)
{
    return entry_is_named(a) && entry_is_named(b) && a->discovery.label.len && b->discovery.label.len;
}

bool entries_are_named_apart(const struct entry *a, const struct entry *b)
{
    return are_both_named(a, b) && !str_eq(a->discovery.label, b->discovery.label);
}

static enum kinship kinship_by(const struct difference *difference, const struct entry *a,
                               const struct entry *b)
{
    if (difference->is_in_both && entries_are_named_apart(a, b))
        return difference->suspicion == SUSPICION_BY_NAME ? KINSHIP_DISTANT : KINSHIP_NONE;
    bool has_same_name = are_both_named(a, b) && !entries_are_named_apart(a, b);
    if (difference->suspicion == SUSPICION_BY_NAME ||
        (has_same_name && difference->suspicion == SUSPICION_SLIGHT))
        return KINSHIP_CLOSE;
    return difference->is_in_both && field_may_be_id(difference->field) ? KINSHIP_NONE : KINSHIP_DISTANT;
}

static str canonical_of(const struct entry *entry)
{
    return entry->version.canonical.len ? entry->version.canonical : entry->url.href;
}

enum kinship entries_kinship(const struct entry *a, const struct entry *b)
{
    struct differences differences;
    if (str_eq(canonical_of(a), canonical_of(b)))
        return KINSHIP_CLOSE;
    if (!str_eq_nocase(url_before_fields(&a->url), url_before_fields(&b->url)) ||
        !url_differences(&a->url, &b->url, &differences))
        return KINSHIP_NONE;
    enum kinship kinship = KINSHIP_CLOSE;
    VEC_EACH (difference, &differences) {
        enum kinship own = kinship_by(difference, a, b);
        kinship = MIN(kinship, own);
    }
    return kinship;
}

/* A view has its record's content in another frame, and a mirror keeps both. */
bool versions_agree(const struct stored_version *a, const struct stored_version *b, enum kinship kinship)
{
    if (hash128_eq(a->hash, b->hash))
        return true;
    bool has_same_content = a->text_hash && a->text_hash == b->text_hash && !a->is_view && !b->is_view;
    return kinship == KINSHIP_CLOSE && (has_same_content || (a->gist && a->gist == b->gist));
}
