/* Reads the segments of a path. Titles are made of words too, so a verb needs more than itself to be suspect.
 */
#include "keywords/parameters.h"
#include "keywords/words.h"
#include "scope/actions/address_private.h"

enum {
    MAX_COMMAND_WORDS = 4,  /* more make a title */
    MAX_SETTING_LENGTH = 5, /* de-CH */
};

/* One segment, and what stands around it. */
struct segment {
    str name; /* without its extension */
    struct phrase words;
    keyword_flags previous, next;
    bool is_first, is_last;
    bool follows_id, precedes_id, precedes_last;
    bool is_in_library;
    struct path_context url;
};

static bool has_target(const struct segment *segment)
{
    return segment->follows_id || segment->precedes_id ||
           (segment->is_last && segment->url.has_target_in_query);
}

static enum suspicion suspicion_of_script(const struct segment *segment)
{
    struct phrase words = segment->words;
    bool has_query = segment->url.has_query;
    if (phrase_reads(words) || (words.unknown && words.count > MAX_COMMAND_WORDS + (has_query ? 1 : 0)))
        return SUSPICION_NONE;
    if (words.all & (KEYWORD_COMMAND | KEYWORD_LOGOUT) || (words.all & KEYWORD_ERASING && has_query))
        return has_query || words.count <= 2 ? SUSPICION_CERTAIN : SUSPICION_LIKELY;
    if (!(words.all & KEYWORD_ANY_VERB) || (words.last & KEYWORD_READING && !(words.last & KEYWORD_OBJECT)))
        return SUSPICION_NONE;
    if (words.count > 1 && !words.unknown)
        return words.all & KEYWORD_VERB ? SUSPICION_LIKELY : SUSPICION_AMBIGUOUS;
    if (!has_query)
        return SUSPICION_NONE;
    if (is_plain_verb(words.first) || is_plain_verb(words.last))
        return SUSPICION_LIKELY;
    return words.all & KEYWORD_VERB && has_target(segment) ? SUSPICION_AMBIGUOUS : SUSPICION_SLIGHT;
}

/* /wiki/Rollback and /glossary/delete, but not /news/unsubscribe. */
static bool is_article(const struct segment *segment)
{
    bool is_title = ascii_is_upper(segment->name.ptr[0]);
    return segment->is_in_library && segment->previous & KEYWORD_LIBRARY && segment->is_last &&
           !segment->url.has_query && (is_title || !(segment->previous & KEYWORD_OBJECT));
}

static enum suspicion suspicion_of_word(const struct segment *segment)
{
    keyword_flags verb = segment->words.first;
    if (!(verb & KEYWORD_ANY_VERB) || is_article(segment))
        return SUSPICION_NONE;
    if (verb & KEYWORD_COMMAND || (verb & KEYWORD_ERASING && has_target(segment)))
        return has_target(segment) || segment->url.has_query ? SUSPICION_CERTAIN : SUSPICION_LIKELY;
    if (segment->words.has_number)
        return SUSPICION_NONE;
    /* The form at /users/7/change/ is often that record's only page. */
    if (verb & KEYWORD_FORM && verb & KEYWORD_HOMONYM && segment->follows_id)
        return SUSPICION_SLIGHT;
    if (segment->follows_id)
        return verb & KEYWORD_VERB ? SUSPICION_CERTAIN
               : segment->is_last  ? SUSPICION_AMBIGUOUS
                                   : SUSPICION_SLIGHT;
    if (segment->previous & KEYWORD_LIBRARY && segment->is_in_library)
        return is_plain_verb(verb) ? SUSPICION_SLIGHT : SUSPICION_NONE;
    bool has_object = segment->next & KEYWORD_OBJECT ||
                      (segment->previous & KEYWORD_OBJECT && (segment->is_last || segment->precedes_last));
    bool has_own_target = has_target(segment) && (segment->is_last || segment->precedes_last);
    if (is_plain_verb(verb))
        return has_object || has_own_target ? SUSPICION_LIKELY : SUSPICION_SLIGHT;
    if (verb & KEYWORD_VERB && (has_object || (has_own_target && segment->precedes_id)))
        return SUSPICION_AMBIGUOUS;
    return has_target(segment) || (verb & KEYWORD_VERB && !segment->is_first) ? SUSPICION_SLIGHT
                                                                              : SUSPICION_NONE;
}

/* "delete-account" and "toggleCollapse", but not "apple-watch". */
static enum suspicion suspicion_of_words(const struct segment *segment)
{
    struct phrase words = segment->words;
    keyword_flags ends = words.first | words.last;
    if (phrase_reads(words) || (words.unknown && words.count > MAX_COMMAND_WORDS) || is_article(segment) ||
        !(ends & (KEYWORD_COMMAND | KEYWORD_VERB | KEYWORD_LOGOUT)))
        return SUSPICION_NONE;
    /* A record's slug stands before its id, and may say anything: /t/cannot-log-out/45. */
    if (segment->precedes_id && !segment->url.has_query &&
        (words.count >= MAX_COMMAND_WORDS || (words.unknown && ends & KEYWORD_LOGOUT)))
        return segment->is_in_library ? SUSPICION_NONE : SUSPICION_AMBIGUOUS;
    if (!words.unknown && ends & (KEYWORD_COMMAND | KEYWORD_ERASING | KEYWORD_LOGOUT))
        return has_target(segment) ? SUSPICION_CERTAIN : SUSPICION_LIKELY;
    if (!words.unknown && words.first & KEYWORD_VERB &&
        (is_plain_verb(words.first) || words.all & (KEYWORD_OBJECT | KEYWORD_POINTER)))
        return SUSPICION_LIKELY;
    if (segment->is_in_library)
        return SUSPICION_NONE;
    if (!words.unknown)
        return has_target(segment) && segment->is_last ? SUSPICION_LIKELY : SUSPICION_SLIGHT;
    if (ends & KEYWORD_LOGOUT)
        return SUSPICION_LIKELY;
    if (ends & (KEYWORD_COMMAND | KEYWORD_ERASING) && (has_target(segment) || segment->url.has_query))
        return SUSPICION_AMBIGUOUS;
    return is_plain_verb(words.first) || ends & KEYWORD_COMMAND ? SUSPICION_SLIGHT : SUSPICION_NONE;
}

static enum suspicion suspicion_of_leaving(const struct segment *segment)
{
    bool may_log_out = segment->is_last && !segment->is_in_library && segment->words.count == 1 &&
                       segment->words.first & KEYWORD_LEAVING;
    return may_log_out ? SUSPICION_SLIGHT : SUSPICION_NONE;
}

/* Programs do not name their routes "Delete_key" or "Edit+a+page". */
static bool is_spelt_like_title(str name)
{
    size_t gap = str_find_char(name, '_');
    if (gap != STR_NONE && gap + 1 < name.len && ascii_is_upper(name.ptr[0]) &&
        !ascii_is_upper(name.ptr[gap + 1]))
        return true;
    for (size_t i = 0; i < name.len; i++)
        if (ascii_is_among(name.ptr[i], " +:("))
            return true;
    return false;
}

/* /members/join and /reset-password have nothing to work on until a form is filled in. */
static bool only_opens_form(const struct segment *segment)
{
    struct phrase words = segment->words;
    keyword_flags verb = words.first & KEYWORD_ANY_VERB ? words.first : words.last;
    if (has_target(segment) || words.all & (KEYWORD_LOGOUT | KEYWORD_ERASING | KEYWORD_SETTING))
        return false;
    if (verb & KEYWORD_HOMONYM && (words.all | segment->previous) & KEYWORD_FORM && !(verb & KEYWORD_FORM))
        return true;
    bool has_command = words.all & KEYWORD_COMMAND && !(verb & KEYWORD_COMMAND);
    return verb & KEYWORD_FORM && !has_command && !segment->url.has_query &&
           !(segment->next & KEYWORD_OBJECT);
}

static enum suspicion suspicion_of_segment(struct segment *segment, str text)
{
    size_t dot = str_find_last(text, '.');
    str extension = dot == STR_NONE ? S("") : str_skip(text, dot + 1);
    keyword_flags type = keyword_flags_of(extension);
    bool is_file = type & (KEYWORD_SCRIPT | KEYWORD_MARKUP) || (segment->is_last && segment->url.is_document);
    segment->name = is_file ? str_head(text, dot) : text;
    if (!segment->name.len || address_part_is_random(segment->name))
        return SUSPICION_NONE;
    segment->words = phrase_of(segment->name);
    if (only_opens_form(segment))
        return SUSPICION_NONE;
    if (phrase_may_end_in_verb(segment->words) && !segment->is_in_library &&
        (!is_file || type & KEYWORD_SCRIPT))
        return SUSPICION_SLIGHT;
    if (type & KEYWORD_SCRIPT)
        return MAX(suspicion_of_script(segment), suspicion_of_leaving(segment));
    /* A file is named after its subject, unless an application only dresses its routes as files. */
    bool is_route = !is_file || (type & KEYWORD_MARKUP && (has_target(segment) || segment->url.has_query) &&
                                 !segment->is_in_library);
    if (!is_route || (is_spelt_like_title(segment->name) && (segment->words.unknown || !has_target(segment))))
        return SUSPICION_NONE;
    enum suspicion suspicion =
        segment->words.count == 1 ? suspicion_of_word(segment) : suspicion_of_words(segment);
    suspicion = MAX(suspicion, suspicion_of_leaving(segment));
    /* A document may lie in a folder called "Edit", but "delete" before its name is what it seems. */
    bool holds_document = segment->url.is_document && !segment->is_last && !segment->url.has_query &&
                          !(segment->next & KEYWORD_REVISION);
    return holds_document && !(segment->words.all & KEYWORD_ERASING) ? MIN(suspicion, SUSPICION_SLIGHT)
                                                                     : suspicion;
}

static str next_segment(str *rest)
{
    str segment = S("");
    while (rest->len && !segment.len)
        segment = str_next(rest, '/');
    return str_next(&segment, ';');
}

static bool has_segment(str rest)
{
    return next_segment(&rest).len > 0;
}

/* Some programs write parameters as segments: /action/star, /form_key/1a2b, /locale/fr. */
static void read_as_field(struct address *address, const struct segment *segment, str text, str next)
{
    keyword_flags name = segment->words.count == 1 ? segment->words.first : 0;
    if (name & KEYWORD_DISPATCH && !segment->is_in_library && !segment->precedes_id &&
        !segment->url.is_document)
        address_read_command(address, phrase_of(str_next(&next, '.')),
                             segment->precedes_last && !(name & KEYWORD_OBJECT));
    else if (name & KEYWORD_SETTING && next.len <= MAX_SETTING_LENGTH && !segment->precedes_id)
        address_note_setting(address, next);
    else if (word_is_random(next) && parameter_guards_against_forgery(text))
        address_note_token(address, text);
}

void address_read_path(struct address *address, str path, struct path_context context)
{
    struct segment segment = {.is_first = true, .url = context};
    bool is_in_admin = false, is_in_reference = false;
    for (str text = next_segment(&path), next; text.len; text = next) {
        next = next_segment(&path);
        keyword_flags flags = keyword_flags_of(text);
        if (segment.previous & KEYWORD_SOURCE && (flags & KEYWORD_REVISION || word_is_random(text))) {
            address->is_in_repository = true;
            break; /* the rest is a file's name */
        }
        /* A library's numbers are mostly years and versions. */
        bool is_id =
            address_part_is_id(text) && !is_in_reference && !(segment.is_in_library && word_is_year(text));
        segment.next = keyword_flags_of(next);
        segment.is_last = !next.len;
        segment.precedes_last = next.len && !has_segment(path);
        segment.precedes_id = address_part_is_id(next);
        segment.words = (struct phrase){0};
        enum suspicion suspicion = suspicion_of_segment(&segment, text);
        if (!is_in_reference || context.has_query || segment.precedes_id ||
            (segment.words.all & KEYWORD_ERASING && suspicion > SUSPICION_SLIGHT))
            address_suspect(address, suspicion,
                            segment.words.all & KEYWORD_LOGOUT ? COMMAND_LOGOUT : COMMAND_CHANGE);
        if (next.len)
            read_as_field(address, &segment, text, next);

        if ((segment.words.first | segment.words.last) & KEYWORD_READING &&
            !str_eq_nocase(segment.name, S("index")))
            address->says_read = true;
        address->has_target |= is_id;
        address->has_id_in_path |= is_id;
        address->ends_in_id = is_id;
        if (segment.is_in_library)
            address->library_depth++;
        if (segment.words.count == 2)
            flags |= segment.words.last & KEYWORD_LIBRARY; /* product-category */
        is_in_admin |= (flags & KEYWORD_ADMIN) != 0;
        /* Below a record, "commands" and "functions" are that record's. */
        is_in_reference |= flags & KEYWORD_REFERENCE && !is_in_admin && !address->has_target;
        segment.is_in_library |= flags & KEYWORD_LIBRARY && !is_in_admin;
        segment.follows_id = is_id;
        segment.is_first = false;
        segment.previous = text.len > 1 ? flags : 0;
    }
    address->is_in_library |= segment.is_in_library;
}
