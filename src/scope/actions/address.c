/* Reads a URL's query, and has its path read. */
#include <stdio.h>

#include "base/hash.h"
#include "base/placeholder.h"
#include "keywords/login.h"
#include "keywords/parameters.h"
#include "keywords/words.h"
#include "model/media.h"
#include "scope/actions/address_private.h"

enum {
    MIN_TOKEN_LENGTH = 6,
    DIGEST_LENGTH = 32,
};

struct field {
    str name, value;     /* decoded */
    struct phrase words; /* of the name */
};

void address_suspect(struct address *address, enum suspicion suspicion, enum command_kind command)
{
    if (suspicion > address->suspicion ||
        (suspicion == address->suspicion && address->command == COMMAND_UNKNOWN)) {
        address->suspicion = suspicion;
        address->command = command;
    }
}

void address_note_token(struct address *address, str name)
{
    address->token = hash64(name, 0) | 1;
}

void address_note_setting(struct address *address, str value)
{
    (void)snprintf(address->setting, sizeof address->setting, "%.*s", STR_ARG(value));
}

/* Names in camel case change between cases as often as random text does. */
bool address_part_is_random(str part)
{
    if (!word_is_random(part))
        return false;
    struct phrase words = phrase_of(part);
    return !(words.all & (KEYWORD_COMMAND | KEYWORD_LOGOUT)) &&
           (words.has_number || words.unknown > words.count / 2);
}

bool address_part_is_id(str part)
{
    if (word_is_number(part) || address_part_is_random(part))
        return true;
    bool has_digit = false;
    for (str word; (word = word_next(&part)).len;) {
        if (word_is_number(word))
            has_digit = true;
        else if (word.len > 4 || (word.len > 2 && keyword_flags_of(word) & KEYWORD_ANY_VERB))
            return false;
    }
    return has_digit;
}

static bool is_off(str value)
{
    return str_is_one_of(value, "0 false no off");
}

bool address_field_makes_variant(str name, str value)
{
    struct phrase words = phrase_of(name);
    return words.all & KEYWORD_SORTING || str_is_one_of(value, "asc desc") ||
           (words.last & KEYWORD_SETTING && !(words.last & KEYWORD_VIEW));
}

static str decode(struct buf *scratch, str text)
{
    if (str_find_char(text, '%') == STR_NONE)
        return text;
    scratch->len = 0;
    url_percent_decode(scratch, text);
    return buf_str(scratch);
}

static enum suspicion suspicion_of_verb(struct phrase command, bool must_read, bool has_target)
{
    if (command.all & (KEYWORD_COMMAND | KEYWORD_ERASING) || has_target)
        return SUSPICION_CERTAIN;
    if (must_read)
        return command.count == 1 && command.first & KEYWORD_OBJECT ? SUSPICION_AMBIGUOUS : SUSPICION_CERTAIN;
    return is_plain_verb(command.first) || !command.unknown ? SUSPICION_LIKELY : SUSPICION_SLIGHT;
}

void address_read_command(struct address *address, struct phrase command, bool must_read)
{
    bool is_bare_noun = command.count == 1 && command.first & KEYWORD_OBJECT && !address->has_target;
    bool may_change = phrase_may_end_in_verb(command);
    if (command.all & KEYWORD_LOGOUT)
        address_suspect(address, SUSPICION_CERTAIN, COMMAND_LOGOUT);
    else if (command.all & (KEYWORD_COMMAND | KEYWORD_VERB) && !phrase_reads(command))
        address_suspect(address, suspicion_of_verb(command, must_read, address->has_target), COMMAND_CHANGE);
    else if (command.all & (KEYWORD_READING | KEYWORD_LOGIN) && !may_change)
        address->says_read = true;
    else if (may_change || (command.all & KEYWORD_HOMONYM && (must_read || address->has_target)))
        address_suspect(address, SUSPICION_AMBIGUOUS, COMMAND_CHANGE);
    else if (must_read && !is_bare_noun)
        address_suspect(address, SUSPICION_AMBIGUOUS, COMMAND_UNKNOWN);
}

/* "?delete=7", "?addtocart=7", "?close"; but not "?edit=0" or "?edit_date=2020". */
static enum suspicion suspicion_of_name(const struct field *field)
{
    struct phrase name = field->words;
    keyword_flags verb = name.first & KEYWORD_ANY_VERB ? name.first : name.last;
    if (phrase_reads(name))
        return SUSPICION_NONE;
    if (name.all & KEYWORD_ERASING) /* even with the value 0, which may be a row's number */
        return SUSPICION_CERTAIN;
    if (is_off(field->value) || name.last & KEYWORD_DATE)
        return SUSPICION_NONE;
    if (!(verb & KEYWORD_ANY_VERB))
        return (str_starts(field->name, S("rm")) || str_starts(field->name, S("del"))) && name.unknown
                   ? SUSPICION_SLIGHT
                   : SUSPICION_NONE;
    if (name.unknown)
        return verb & (KEYWORD_COMMAND | KEYWORD_VERB) ? SUSPICION_SLIGHT : SUSPICION_NONE;
    if (verb & KEYWORD_COMMAND)
        return SUSPICION_CERTAIN;
    if (!(verb & KEYWORD_VERB))
        return field->value.len && name.count == 1 ? SUSPICION_NONE : SUSPICION_SLIGHT;
    if (!field->value.len || name.all & KEYWORD_SETTING ||
        (name.count == 1 &&
         (is_plain_verb(verb) || keyword_flags_of(field->value) & (KEYWORD_OBJECT | KEYWORD_POINTER))))
        return SUSPICION_LIKELY;
    return is_plain_verb(verb) && verb == name.first ? SUSPICION_AMBIGUOUS : SUSPICION_SLIGHT;
}

/* Any parameter may be the one that takes commands: "?x=delete&id=3". */
static void read_other_value(struct address *address, const struct field *field)
{
    struct phrase value = phrase_of(field->value);
    if (value.unknown || phrase_reads(value))
        return;
    bool erases = value.all & KEYWORD_ERASING && (value.count > 1 || !(value.first & KEYWORD_OBJECT));
    if (value.all & KEYWORD_LOGOUT)
        address_suspect(address, SUSPICION_LIKELY, COMMAND_LOGOUT);
    else if (address->has_target && (erases || (value.count == 1 && value.first & KEYWORD_COMMAND)))
        address_suspect(address, SUSPICION_LIKELY, COMMAND_CHANGE);
    else if (value.all & KEYWORD_COMMAND || erases || (value.all & KEYWORD_VERB && address->has_target) ||
             str_is_one_of(field->value, "up down"))
        address_suspect(address, SUSPICION_SLIGHT, COMMAND_CHANGE);
}

static void read_value(struct address *address, const struct field *field, struct path_context context)
{
    keyword_flags name = keyword_flags_of(field->name);
    bool has_segments = str_find_char(field->value, '/') != STR_NONE;
    if (address_part_is_id(field->value)) {
        /* Commands may be numbered, but so are tasks. */
        if (name & KEYWORD_DISPATCH && !(name & KEYWORD_OBJECT))
            address_suspect(address, SUSPICION_AMBIGUOUS, COMMAND_UNKNOWN);
    } else if (parameter_names_command(field->name)) {
        /* Beside a command that reads, a "task" names a part of the program: ?_task=mail&_action=show. */
        address_read_command(address, phrase_of(field->value),
                             !(name & KEYWORD_OBJECT && context.has_reading_command));
    } else if (field->words.last & KEYWORD_MODE || str_ends_nocase(field->name, S("action"))) {
        address_read_command(address, phrase_of(field->value), false);
    } else if (name & KEYWORD_ROUTE && (has_segments || !(name & KEYWORD_SUBJECT))) {
        address_read_path(address, field->value, context);
    } else if (!has_segments && !(field->words.all & (KEYWORD_SUBJECT | KEYWORD_SORTING | KEYWORD_FILTER))) {
        read_other_value(address, field);
    }
}

static bool is_token(const struct field *field, bool is_file)
{
    if ((field->name.len == DIGEST_LENGTH && word_is_random(field->name)) ||
        placeholder_find(field->name) == 0)
        return str_eq(field->value, S("1")); /* the token is the name */
    /* A file's plain `token` signs its address, and lets nothing be changed. */
    return field->value.len &&
           (parameter_guards_against_forgery(field->name) ||
            (!is_file && field->value.len >= MIN_TOKEN_LENGTH && parameter_names_token(field->name)));
}

static bool stores_selection(const struct field *field)
{
    struct phrase name = field->words;
    /* filter_set=3 names a set, while set_filter=3 gives an order. */
    bool is_id = name.last & KEYWORD_STORING && word_is_number(field->value) && !str_eq(field->value, S("1"));
    return name.count == 2 && name.all & KEYWORD_STORING && name.all & KEYWORD_SELECTION &&
           !is_off(field->value) && !is_id;
}

static void read_field(struct address *address, const struct field *field, struct path_context context)
{
    if (!field->value.len && str_find_char(field->name, '/') != STR_NONE) {
        address_read_path(address, field->name, context);
        return;
    }
    if (field->words.last & KEYWORD_LOGOUT && !is_off(field->value))
        address_suspect(address, SUSPICION_CERTAIN, COMMAND_LOGOUT);
    if (!address_part_is_random(field->name))
        address_suspect(address, suspicion_of_name(field), COMMAND_CHANGE);
    if (field->words.last & KEYWORD_SETTING && !(field->words.last & KEYWORD_VIEW) &&
        keyword_flags_of(field->value) & KEYWORD_CHOICE && !address->has_target)
        address_suspect(address, SUSPICION_AMBIGUOUS, COMMAND_CHANGE);
    if (field->value.len)
        read_value(address, field, context);
}

static bool is_way_back(str name, str value)
{
    return (str_starts(value, S("/")) || str_starts_nocase(value, S("%2F")) ||
            str_starts(value, S("http"))) &&
           parameter_names_way_back(name);
}

/* Returns the number of fields. */
static unsigned find_target(struct address *address, str query)
{
    unsigned count = 0;
    for (str name, value; url_query_next(&query, &name, &value);) {
        keyword_flags flags = keyword_flags_of(name);
        if (flags & KEYWORD_SESSION)
            continue;
        count++;
        if (is_way_back(name, value))
            address->has_target = address->has_options = true;
        else if (!address->has_target && !(flags & (KEYWORD_PAGING | KEYWORD_DATE)))
            address->has_target = address_part_is_id(value);
    }
    return count;
}

static bool has_reading_command(str query)
{
    for (str name, value; url_query_next(&query, &name, &value);)
        if (parameter_names_command(name) && phrase_reads(phrase_of(value)))
            return true;
    return false;
}

static void read_query(struct address *address, str query, struct path_context context, bool is_file)
{
    struct buf decoded_name = {0}, decoded_value = {0};
    for (str name, value; url_query_next(&query, &name, &value);) {
        struct field field = {.name = decode(&decoded_name, name), .value = decode(&decoded_value, value)};
        field.words = phrase_of(field.name);
        if (is_token(&field, is_file)) {
            address_note_token(address, name);
            continue;
        }
        if (field.words.all & KEYWORD_SETTING)
            address_note_setting(address, value);
        address->is_variant |= address_field_makes_variant(name, value);
        address->stores_selection |= stores_selection(&field);
        read_field(address, &field, context);
    }
    buf_release(&decoded_name);
    buf_release(&decoded_value);
}

static struct address read_address(const struct url *url, bool is_embedded)
{
    struct address address = {0};
    str query = url_query(url), type = media_type_of_url(url);
    bool is_document = type.len && str_find(type, S("html")) == STR_NONE;
    bool is_static = is_embedded && is_document;
    unsigned fields = find_target(&address, query);
    struct path_context context = {query.len > 0, address.has_target, is_document,
                                   has_reading_command(query)};

    if (!is_static) {
        struct buf scratch = {0};
        address_read_path(&address, decode(&scratch, url_path(url)), context);
        buf_release(&scratch);
        if (url_means_logout(url)) {
            address.suspicion = address.is_in_repository && !query.len
                                    ? MAX(address.suspicion, SUSPICION_LIKELY)
                                    : SUSPICION_CERTAIN;
            address.command = COMMAND_LOGOUT;
        }
    }
    address.has_options |= fields > (address.has_id_in_path ? 0U : 1U);
    address.is_file = !query.len && (is_document || keyword_flags_of(url_extension(url)) & KEYWORD_MARKUP);
    context.is_document = false;
    read_query(&address, query, context, is_embedded || is_document);
    /* Every reader's browser requests what a page embeds, so that is known to read. */
    if (is_embedded && address.command == COMMAND_UNKNOWN)
        address.suspicion = SUSPICION_NONE;
    return address;
}

struct address address_of(const struct url *url, bool is_embedded)
{
    struct arena arena = {0};
    struct url flat = url_route_as_path(&arena, url);
    struct address address = read_address(&flat, is_embedded);
    arena_release(&arena);
    return address;
}
