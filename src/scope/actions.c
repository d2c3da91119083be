#include "scope/actions.h"

#include <assert.h>

#include "keywords/login.h"
#include "keywords/words.h"
#include "model/media.h"
#include "scope/actions/address.h"
#include "scope/actions/label.h"
#include "scope/actions/siblings.h"

#define REASON(cause) S("action link: " cause "; to fetch it, use --allow-action")

enum {
    MAX_BUTTON_WORDS = 2,
    MIN_REFERENCE_DEPTH = 3, /* /docs/Web/Map/delete is an article, and /docs/plan/delete may not be */
};

/* All that is known of one link. */
struct evidence {
    struct page_links *page;
    const struct link *link;
    struct address address;
    struct label label;
};

static bool has_trait(const struct evidence *evidence, enum link_trait trait)
{
    struct page_links *page = evidence->page;
    if (!page->traits)
        page->traits = siblings_compare(page->arena, page->url, page->links, page->count);
    return page->traits[evidence->link - page->links] & trait;
}

static bool address_repeats_label(const struct link *link)
{
    str rest = link->label, word = word_next(&rest);
    return word.len && (str_find_nocase(url_target(&link->url), word) != STR_NONE ||
                        str_find_nocase(link->fragment, word) != STR_NONE);
}

/* Whether a whole segment, value or fragment is `word`: "?box=Trash", but not "/page_delete". */
static bool address_has_part(const struct link *link, str word)
{
    for (str path = url_path(&link->url); path.len;)
        if (str_eq_nocase(str_next(&path, '/'), word))
            return true;
    str name, value;
    for (str query = url_query(&link->url); url_query_next(&query, &name, &value);)
        if (str_eq_nocase(value, word))
            return true;
    return str_find_nocase(link->fragment, word) != STR_NONE;
}

static bool is_in_capitals(str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (!ascii_is_upper(word.ptr[i]))
            return false;
    return true;
}

/* A button's one word is also found inside the longer name of its command, or in a statement that it sends.
 */
static bool is_named_by_word(const struct evidence *evidence)
{
    const struct link *link = evidence->link;
    str rest = link->label, word = word_next(&rest);
    bool is_in_path = word.len && str_find_nocase(url_path(&link->url), word) != STR_NONE;
    bool is_statement =
        evidence->address.is_in_library && !evidence->address.has_target && is_in_capitals(word);
    return (is_in_path && (!evidence->label.erases || is_statement)) ||
           (word.len && address_has_part(link, word));
}

/* Whether the label, though it reads like an order, is the title of what it leads to. */
static bool is_title_of_page(const struct evidence *evidence)
{
    const struct address *address = &evidence->address;
    const struct label *label = &evidence->label;
    if (address->suspicion)
        return false;
    if (address->is_file ||
        (!address->has_target && !label->erases && !address->setting[0] && label->words.first & KEYWORD_FORM))
        return true;
    bool is_surely_erasing = label->erases && label->order == ORDER_CERTAIN;
    if (!address->has_options && !is_surely_erasing &&
        (address->is_in_library || (address->says_read && label->words.count > 1)))
        return !address->has_target || address->ends_in_id || address->says_read;
    /* The address was read, and that word in it found harmless: /watch/, ?folder=Trash, /remove-stains. */
    if (label->words.count == 1)
        return is_named_by_word(evidence);
    return (label->words.unknown || address->is_in_library) && address_repeats_label(evidence->link);
}

static bool words_give_order(const struct evidence *evidence)
{
    const struct address *address = &evidence->address;
    const struct label *label = &evidence->label;
    if (!label->order || is_title_of_page(evidence) || has_trait(evidence, TRAIT_NAME))
        return false;
    if (label->order == ORDER_CERTAIN)
        return true;
    if (label->order == ORDER_FAINT)
        return address->suspicion && address->has_target;
    if (address->suspicion || address->setting[0] ||
        (label->words.first | label->words.last) & KEYWORD_LOGOUT)
        return true;
    if (label->words.count == 1 && label->words.first & KEYWORD_LEAVING)
        return true;
    if (label->erases && (!label->has_text || label->words.count <= MAX_BUTTON_WORDS))
        return true;
    if (!address->has_target)
        return url_query(&evidence->link->url).len && (label->erases || label->words.count == 1);
    if (!label->has_text || has_trait(evidence, TRAIT_CONTROL))
        return true;
    /* A record's own address has its id and no more. */
    return !address->says_read && (address->has_options || (label->erases && !address->ends_in_id));
}

static bool icon_gives_order(const struct evidence *evidence)
{
    const struct label *label = &evidence->label;
    const struct address *address = &evidence->address;
    bool is_final = label->icon & (KEYWORD_ERASING | KEYWORD_LOGOUT);
    if (address->is_file || phrase_reads(label->words))
        return false;
    if (!label->has_text)
        return is_final ||
               (address->has_target && label->icon & (KEYWORD_COMMAND | KEYWORD_VERB | KEYWORD_ICON));
    return is_final && address->has_target && !address_repeats_label(evidence->link) &&
           !has_trait(evidence, TRAIT_NAME);
}

static bool page_has_setting(const struct url *page, str value)
{
    struct address address = address_of(page, false);
    return url_query(page).len && str_eq(str_of(address.setting), value);
}

/* Sites remember a language, a theme or a sort order, often for the account. */
static bool changes_setting(const struct evidence *evidence)
{
    const struct address *address = &evidence->address;
    const struct label *label = &evidence->label;
    if (address->is_variant && has_trait(evidence, TRAIT_VARIANT))
        return true;
    str value = str_of(address->setting);
    if (!value.len || page_has_setting(evidence->page->url, value))
        return false;
    bool is_code = value.len <= 3 && str_eq_nocase(str_trim(evidence->link->label), value);
    return is_code || (label->words.all & (KEYWORD_CHOICE | KEYWORD_SETTING) && label->words.count <= 3) ||
           (label->is_blank && !address->has_target);
}

/* "3 closed", and not a record's id that the address has too. */
static bool starts_with_count(const struct link *link)
{
    str label = link->label, number = str_next_word(&label);
    for (str query = url_query(&link->url), name, value; url_query_next(&query, &name, &value);)
        if (str_eq(value, number) && str_ends_nocase(name, S("id")))
            return false;
    return word_is_number(number);
}

/* "View all" and "3 closed" may be the only way to their records, and so may that list's further pages. */
static bool stores_selection(const struct evidence *evidence)
{
    if (!evidence->address.stores_selection)
        return false;
    const struct url *page = evidence->page->url;
    bool is_same_list = str_eq(url_without_query(page), url_without_query(&evidence->link->url)) &&
                        address_of(page, false).stores_selection;
    return !is_same_list && !phrase_reads(evidence->label.words) && !starts_with_count(evidence->link);
}

static bool gives_order(const struct evidence *evidence)
{
    const struct label *label = &evidence->label;
    if (evidence->link->flags & LINK_SCRIPTED_METHOD || label_means_logout(evidence->link->label))
        return true;
    if (label->is_blank && !evidence->address.is_file &&
        (evidence->address.suspicion || has_trait(evidence, TRAIT_ORDERED)))
        return true;
    return words_give_order(evidence) || icon_gives_order(evidence) || changes_setting(evidence) ||
           stores_selection(evidence);
}

static str last_segment(str *path)
{
    while (str_ends(*path, S("/")))
        path->len--;
    size_t slash = str_find_last(*path, '/');
    str segment = str_skip(*path, slash == STR_NONE ? 0 : slash + 1);
    path->len -= segment.len;
    return segment;
}

/* A reference names a command as code does: "remove()", "tool user delete", "DELETE". A button says "Delete".
 */
static bool is_title_of_command(const struct evidence *evidence)
{
    const struct address *address = &evidence->address;
    const struct label *label = &evidence->label;
    str text = str_trim(evidence->link->label), path = url_path(&evidence->link->url);
    str name = last_segment(&path), folder = last_segment(&path);
    if (!label->has_text || address->has_target || url_query(&evidence->link->url).len)
        return false;
    bool is_source_file = address->is_in_repository && url_extension(&evidence->link->url).len;
    if ((address->library_depth >= MIN_REFERENCE_DEPTH || is_source_file) && str_eq(text, name))
        return true;
    if (str_find_nocase(text, name) == STR_NONE)
        return address->is_in_library && !label->order && label->words.count > 2;
    if (str_find(text, S("()")) != STR_NONE)
        return true;
    return label->words.unknown && !(label->words.first & KEYWORD_ANY_VERB) &&
           (address->is_in_library || (folder.len && str_find_nocase(text, folder) != STR_NONE));
}

/* "Member list", "Order history". */
static bool names_view(struct phrase words)
{
    return words.count == 2 && words.last & KEYWORD_READING && !(words.last & KEYWORD_OBJECT) &&
           !(words.all & (KEYWORD_ANY_VERB | KEYWORD_LOGOUT));
}

static bool label_clears_address(const struct evidence *evidence)
{
    if (evidence->address.suspicion == SUSPICION_LIKELY)
        return false;
    const struct label *label = &evidence->label;
    bool is_unknown_frame =
        evidence->link->role == ROLE_FRAME && evidence->address.command == COMMAND_UNKNOWN;
    return is_unknown_frame || phrase_reads(label->words) ||
           (evidence->address.command == COMMAND_UNKNOWN && !evidence->address.has_target &&
            names_view(label->words)) ||
           has_trait(evidence, TRAIT_NAME) || (label->has_text && has_trait(evidence, TRAIT_SAME_ROUTE));
}

enum link_purpose actions_judge_link(struct page_links *page, size_t index)
{
    assert(index < page->count);
    const struct link *link = &page->links[index];
    if (link->flags & LINK_VOUCHED)
        return PURPOSE_VOUCHED;
    struct evidence evidence = {page, link, address_of(&link->url, role_is_embedded(link->role)),
                                label_of(link)};
    const struct address *address = &evidence.address;
    if (address->suspicion == SUSPICION_CERTAIN ||
        (address->token && !has_trait(&evidence, TRAIT_SESSION_TOKEN)))
        return PURPOSE_ACTION;
    if (address->suspicion && !(link->flags & LINK_SCRIPTED_METHOD) && is_title_of_command(&evidence))
        return PURPOSE_VOUCHED;
    if (link->role == ROLE_PAGE && gives_order(&evidence))
        return PURPOSE_ACTION;
    if (address->suspicion >= SUSPICION_AMBIGUOUS)
        return label_clears_address(&evidence) ? PURPOSE_VOUCHED : PURPOSE_ACTION;
    return address->token ? PURPOSE_VOUCHED : PURPOSE_PLAIN;
}

/* An icon is often named after its command, as /icons/delete/16.png is. */
static bool is_only_displayed(str type)
{
    return str_eq(type, S("text/css")) || str_is_one_of(str_next(&type, '/'), "image font audio video");
}

/* Whether it lies in a folder of one of these names, which is not a record's. */
static bool lies_in(const struct url *url, const char *folders)
{
    for (str path = url_directory(url); path.len;) {
        str segment = str_next(&path, '/');
        if (str_is_one_of(segment, folders))
            return true;
        if (address_part_is_id(segment))
            return false;
    }
    return false;
}

/* Whether a script names it, and it lies in that script's folder, or below with no further id. */
static bool lies_with_script(const struct url *url, const struct url *source)
{
    str rest = url_directory(url);
    if (!str_eq(media_type_of_url(source), media_type_of_url(url)) || !url_same_origin(source, url) ||
        !str_take(&rest, url_directory(source)))
        return false;
    while (rest.len)
        if (address_part_is_id(str_next(&rest, '/')))
            return false;
    return true;
}

/* Among a program's files, a number or a digest is a version. What cannot be undone is not risked. */
static bool is_deployed_file(const struct url *url, bool is_data, const struct url *source)
{
    str path = url_path(url);
    return !(phrase_of(last_segment(&path)).all & (KEYWORD_ERASING | KEYWORD_LOGOUT)) &&
           (lies_in(url, "static dist node_modules") ||
            (!is_data && (lies_in(url, "js lib") || lies_with_script(url, source))));
}

/* /u/delete.json may be a route in the dress of a file, and no label tells. */
static bool is_dressed_command(const struct url *url, const struct url *source)
{
    str extension = url_extension(url);
    bool is_data = keyword_flags_of(extension) & KEYWORD_MARKUP;
    if ((!is_data && !str_eq_nocase(extension, S("js"))) || is_deployed_file(url, is_data, source))
        return false;
    struct url bare = *url;
    bare.href = str_between(url->href.ptr, extension.ptr - 1);
    bare.query_start = (uint16_t)bare.href.len;
    struct address address = address_of(&bare, false);
    /* Code is often named after what it does, but lies under no record. */
    return address.suspicion >= SUSPICION_AMBIGUOUS && (is_data || address.has_target);
}

bool actions_doubt_asset(const struct url *url, const struct url *source)
{
    return !is_only_displayed(media_type_of_url(url)) &&
           (actions_judge_url(url, ROLE_PAGE, false).len || is_dressed_command(url, source));
}

str actions_judge_url(const struct url *url, enum role role, bool is_vouched)
{
    struct address address = address_of(url, role_is_embedded(role));
    if (address.suspicion >= (is_vouched ? SUSPICION_CERTAIN : SUSPICION_AMBIGUOUS)) {
        if (address.command == COMMAND_LOGOUT)
            return REASON("it looks as if it logs out");
        return address.command == COMMAND_CHANGE ? REASON("it looks as if it changes data or takes a lock")
                                                 : REASON("it names a command that is not known to read");
    }
    if (address.token && !is_vouched)
        return REASON("it carries an anti-forgery token");
    if (role == ROLE_ACTION)
        return REASON("its link says that it logs out, changes something or switches a setting");
    return S("");
}
