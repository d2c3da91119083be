#include "scope/actions.h"

#include "keywords/lexicon.h"
#include "keywords/login.h"
#include "keywords/parameters.h"
#include "keywords/words.h"
#include "model/media.h"

#define REASON(cause) S("action link: " cause "; to fetch it, use --allow-action")

enum {
    ANY_VERB = SENSE_COMMAND | SENSE_VERB | SENSE_HOMONYM,
    LONGEST_COMMAND = 4, /* in words; more make a title */
    SHORTEST_TOKEN = 6,
};

struct actions {
    struct map lexicon;
    struct buf path, name, value; /* scratch, for decoded text */
};

/* A name, read as words: "deleteComment", "mark-all-read". */
struct phrase {
    unsigned count;
    unsigned first, last, all; /* enum sense */
};

/* What the rest of the URL says of one segment of its path. */
struct setting {
    bool has_query, has_id_in_query;
    bool is_in_library;
    bool follows_id, precedes_id, is_last;
    unsigned previous; /* the senses of the segment before */
};

struct actions *actions_new(void)
{
    struct actions *actions = mem_zeroed(1, sizeof *actions);
    lexicon_init(&actions->lexicon);
    return actions;
}

void actions_free(struct actions *actions)
{
    if (!actions)
        return;
    map_release(&actions->lexicon);
    buf_release(&actions->path);
    buf_release(&actions->name);
    buf_release(&actions->value);
    free(actions);
}

static str decode(struct buf *scratch, str text)
{
    if (str_find_char(text, '%') == STR_NONE)
        return text;
    scratch->len = 0;
    url_percent_decode(scratch, text);
    return buf_str(scratch);
}

static bool is_id(str text)
{
    return word_is_number(text) || word_is_random(text);
}

static void add_word(struct phrase *phrase, unsigned senses)
{
    if (!phrase->count++)
        phrase->first = senses;
    phrase->last = senses;
    phrase->all |= senses;
}

/* Programmers join a verb and its object with nothing between: "removepage", "draftdel". */
static bool add_joined_words(const struct actions *actions, struct phrase *phrase, str word)
{
    for (size_t cut = 2; cut + 2 <= word.len; cut++) {
        unsigned head = lexicon_senses(&actions->lexicon, str_head(word, cut));
        unsigned tail = head ? lexicon_senses(&actions->lexicon, str_skip(word, cut)) : 0;
        /* "deletewidget", but not "deleted" or "watchlist" */
        bool is_plain = head & SENSE_COMMAND && cut >= 6 && word.len - cut >= 3 && !(tail & SENSE_READING);
        if (is_plain || (head & ANY_VERB && tail & SENSE_OBJECT) ||
            (head & (SENSE_OBJECT | SENSE_DISPATCH) && tail & (SENSE_COMMAND | SENSE_VERB))) {
            add_word(phrase, head);
            add_word(phrase, tail);
            return true;
        }
    }
    return false;
}

static struct phrase read_phrase(const struct actions *actions, str name, bool may_be_joined)
{
    struct phrase phrase = {0};
    for (str word; (word = word_next(&name)).len;) {
        if (word_is_number(word))
            continue;
        unsigned senses = lexicon_senses(&actions->lexicon, word);
        if (senses || !may_be_joined || !add_joined_words(actions, &phrase, word))
            add_word(&phrase, senses);
    }
    return phrase;
}

static bool may_be_command(struct phrase phrase)
{
    return phrase.count <= LONGEST_COMMAND && !(phrase.first & SENSE_READING);
}

/* For the value of a parameter such as `action`. */
static bool orders_change(struct phrase phrase, bool has_id)
{
    return may_be_command(phrase) &&
           (phrase.all & (SENSE_COMMAND | SENSE_VERB) || (phrase.all & SENSE_HOMONYM && has_id));
}

static bool script_is_action(struct phrase phrase, const struct setting *setting)
{
    return may_be_command(phrase) &&
           (phrase.all & SENSE_COMMAND || (phrase.all & SENSE_VERB && setting->has_query) ||
            (phrase.all & ANY_VERB && phrase.all & SENSE_OBJECT));
}

/* /wiki/Rollback and /glossary/delete, but not /news/unsubscribe. */
static bool is_article(str name, const struct setting *setting)
{
    bool is_title = name.ptr[0] != ascii_lower(name.ptr[0]);
    return setting->previous & SENSE_LIBRARY && setting->is_last && !setting->has_query &&
           (is_title || !(setting->previous & SENSE_OBJECT));
}

static bool word_is_action(str name, unsigned senses, const struct setting *setting)
{
    if (senses & SENSE_COMMAND)
        return !is_article(name, setting);
    if (ascii_is_digit(name.ptr[0]) || ascii_is_digit(name.ptr[name.len - 1]))
        return false;
    if (setting->previous & SENSE_DISPATCH && setting->is_last)
        return senses & SENSE_VERB;
    if (setting->follows_id && setting->is_last)
        return senses & ANY_VERB;
    if (!(senses & SENSE_VERB) || setting->previous & SENSE_LIBRARY)
        return false;
    return setting->follows_id || setting->precedes_id ||
           (setting->is_last && (setting->has_id_in_query || setting->previous & SENSE_OBJECT));
}

/* Titles are several words too, so these need more than a verb: "delete-account", but not "Delete_key". */
static bool words_are_action(struct phrase phrase, const struct setting *setting)
{
    bool has_id =
        setting->follows_id || setting->precedes_id || (setting->is_last && setting->has_id_in_query);
    if (!may_be_command(phrase) || (setting->is_in_library && !has_id))
        return false;
    if ((phrase.first | phrase.last) & SENSE_COMMAND && has_id && phrase.count == 2)
        return !setting->is_in_library || phrase.all & (SENSE_OBJECT | SENSE_VERB);
    if (phrase.first & (SENSE_COMMAND | SENSE_VERB))
        return phrase.last & SENSE_OBJECT && (phrase.count < LONGEST_COMMAND || has_id);
    return phrase.count == 2 && phrase.first & SENSE_OBJECT &&
           (phrase.last & SENSE_COMMAND || (phrase.last & SENSE_VERB && has_id));
}

static bool is_identifier(str name)
{
    size_t gap = str_find_char(name, '_');
    if (gap != STR_NONE && gap + 1 < name.len && name.ptr[0] != ascii_lower(name.ptr[0]) &&
        name.ptr[gap + 1] == ascii_lower(name.ptr[gap + 1]))
        return false; /* "Delete_key" is cased like a sentence */
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] == ' ' || name.ptr[i] == ':' || name.ptr[i] == '(')
            return false;
    return true;
}

static bool segment_is_action(const struct actions *actions, str segment, const struct setting *setting)
{
    size_t dot = str_find_last(segment, '.');
    str name = str_head(segment, dot), extension = dot == STR_NONE ? S("") : str_skip(segment, dot + 1);
    if (lexicon_senses(&actions->lexicon, extension) & SENSE_SCRIPT)
        return script_is_action(read_phrase(actions, name, true), setting);
    bool has_id = setting->follows_id || setting->precedes_id || setting->has_id_in_query;
    /* A file is named after its subject, unless an application only dresses its routes as files. */
    if (!is_identifier(name) || (extension.len && !(has_id && str_is_one_of(extension, "html htm json xml"))))
        return false;
    struct phrase phrase = read_phrase(actions, name, has_id);
    return phrase.count == 1 ? word_is_action(name, phrase.first, setting)
                             : words_are_action(phrase, setting);
}

static str next_segment(str *rest)
{
    str segment = S("");
    while (rest->len && !segment.len)
        segment = str_next(rest, '/');
    return str_next(&segment, ';');
}

/* `path` is decoded. */
static bool path_is_action(const struct actions *actions, str path, struct setting setting)
{
    for (str segment = next_segment(&path), next; segment.len; segment = next) {
        next = next_segment(&path);
        unsigned senses = lexicon_senses(&actions->lexicon, segment);
        if (setting.previous & SENSE_SOURCE && (senses & SENSE_REVISION || word_is_random(segment)))
            return false; /* the rest is a file's name in a repository */
        setting.is_last = !next.len;
        setting.precedes_id = is_id(next);
        if (segment_is_action(actions, segment, &setting))
            return true;
        setting.follows_id = is_id(segment) && !(setting.is_in_library && word_is_year(segment));
        setting.is_in_library |= senses & SENSE_LIBRARY;
        setting.previous = segment.len > 1 ? senses : 0;
    }
    return false;
}

/* "?delete=7", "?add-to-cart=7"; but not "?edit=0" or "?edit_date=2020". */
static bool name_is_action(struct phrase name, str value)
{
    if (!(name.first & (SENSE_COMMAND | SENSE_SWITCH)) || str_is_one_of(value, "0 false no"))
        return false;
    return name.count == 1 || name.last & SENSE_OBJECT;
}

static bool field_is_action(struct actions *actions, str name, str value, const struct setting *setting)
{
    struct phrase phrase = read_phrase(actions, name, true);
    if (name_is_action(phrase, value))
        return true;
    if ((phrase.last & SENSE_DISPATCH && (phrase.count == 1 || !(phrase.first & SENSE_READING))) ||
        str_ends_nocase(name, S("action")))
        return !is_id(value) && orders_change(read_phrase(actions, value, true), setting->has_id_in_query);
    return phrase.count == 1 && phrase.first & SENSE_ROUTE && str_find_char(value, '/') != STR_NONE &&
           path_is_action(actions, value, *setting);
}

static bool query_is_action(struct actions *actions, str query, const struct setting *setting)
{
    for (str name, value; url_query_next(&query, &name, &value);)
        if (field_is_action(actions, decode(&actions->name, name), decode(&actions->value, value), setting))
            return true;
    return false;
}

static bool has_id(const struct actions *actions, str query)
{
    for (str name, value; url_query_next(&query, &name, &value);)
        if (is_id(value) && !(lexicon_senses(&actions->lexicon, name) & (SENSE_PAGING | SENSE_DATE)))
            return true;
    return false;
}

static bool ends_in_token(str name)
{
    str last = S("");
    for (str word; (word = word_next(&name)).len;)
        last = word;
    return str_ends_nocase(last, S("token"));
}

static bool is_cursor(const struct actions *actions, str name)
{
    str before_token = str_head(name, str_find_nocase(name, S("token")));
    return read_phrase(actions, before_token, false).all & SENSE_CURSOR ||
           str_ends_nocase(before_token, S("page"));
}

/* A file's plain `token` signs its address, and lets nothing be changed. */
static bool field_is_token(struct actions *actions, str name, str value, bool is_file)
{
    if (name.len == 32 && word_is_random(name) && str_eq(value, S("1")))
        return true; /* the token is the name */
    if (!value.len)
        return false;
    if (parameter_guards_against_forgery(name))
        return true;
    return !is_file && value.len >= SHORTEST_TOKEN && ends_in_token(name) && !is_cursor(actions, name) &&
           !(lexicon_senses(&actions->lexicon, name) & SENSE_SESSION);
}

static bool query_has_token(struct actions *actions, str query, bool is_file)
{
    for (str name, value; url_query_next(&query, &name, &value);)
        if (field_is_token(actions, decode(&actions->name, name), value, is_file))
            return true;
    return false;
}

static bool path_means_logout(struct url url)
{
    url.href.len = url.query_start;
    return url_means_logout(&url);
}

static bool names_file(const struct url *url)
{
    str type = media_type_of_url(url);
    return type.len && str_find(type, S("html")) == STR_NONE;
}

str actions_judge(struct actions *actions, const struct url *url, enum role role)
{
    str query = url_query(url);
    bool is_embedded = role == ROLE_ASSET || role == ROLE_IMAGE;
    bool is_static = is_embedded && names_file(url); /* such as /icons/delete/small.png */
    struct setting setting = {.has_query = query.len > 0, .has_id_in_query = has_id(actions, query)};
    if (url_means_logout(url) && !(is_static && path_means_logout(*url)))
        return REASON("it looks as if it logs out");
    if (role == ROLE_ACTION)
        return REASON("its label or attributes say that it logs out or changes something");
    if (query_is_action(actions, query, &setting) ||
        (!is_static && path_is_action(actions, decode(&actions->path, url_path(url)), setting)))
        return REASON("it looks as if it changes data or takes a lock");
    if (query.len && query_has_token(actions, query, is_embedded || names_file(url)))
        return REASON("it carries an anti-forgery token");
    return S("");
}

/* A page called "Delete" has that word in its URL, or is a file; a button's URL only names its object. */
bool actions_label_erases(const struct actions *actions, const struct link *link)
{
    str rest = link->label, word = word_next(&rest), path = url_path(&link->url);
    if (!(lexicon_senses(&actions->lexicon, word) & SENSE_ERASING) || word_next(&rest).len ||
        link->fragment.len || str_find_nocase(link->url.href, word) != STR_NONE)
        return false;
    bool names_object = has_id(actions, url_query(&link->url));
    while (path.len && !names_object)
        names_object = is_id(next_segment(&path)) && !media_type_of_url(&link->url).len;
    return names_object;
}
