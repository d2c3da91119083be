/*
 * Tells the site from a notice that stands in its place, such as "Your account awaits approval". Both differ
 * from what an anonymous visitor gets. But a notice is short, leads nowhere that was not open before,
 * and is a message in whatever language, or speaks of the account or of a fault.
 */
#include "auth/login_state.h"

#include "auth/form_fields.h"
#include "keywords/forms.h"
#include "keywords/keywords.h"

enum {
    MAX_NOTICE_LENGTH = 500, /* bytes of text that the form's page did not have */
    MAX_NOTICE_LINES = 3,
    MAX_KNOWN_LINKS = 2000,
};

void login_note_anonymous_links(struct login *login, const struct answer *answer)
{
    VEC_EACH (link, &answer->document->links)
        if (link->url.href.len && login->anonymous_links.count < MAX_KNOWN_LINKS)
            map_put(&login->anonymous_links, link->url.href)->value = login;
}

static bool is_way(const struct login *login, const struct answer *answer, const struct url *url)
{
    return url->href.len && login_site_has(&login->plan.start, url) && !url_is_part_of_login(url) &&
           !str_eq(url->href, answer->url->href);
}

size_t login_count_ways(const struct login *login, const struct answer *answer)
{
    size_t count = 0;
    VEC_EACH (link, &answer->document->links)
        if (link->role == ROLE_PAGE && is_way(login, answer, &link->url))
            count++;
    return count;
}

static bool is_new_way(const struct login *login, const struct answer *answer, const struct url *url)
{
    return is_way(login, answer, url) && url_target(url).len > 1 &&
           !str_eq(url->href, login->plan.start.href) && !map_get(&login->anonymous_links, url->href);
}

static bool leads_on(const struct login *login, const struct answer *answer)
{
    VEC_EACH (link, &answer->document->links)
        if ((link->role == ROLE_PAGE || link->role == ROLE_FRAME) && is_new_way(login, answer, &link->url))
            return true;
    VEC_EACH (form, &answer->document->forms)
        if (form_first_control(form, control_takes_text) && is_new_way(login, answer, &form->action))
            return true;
    return false;
}

static bool leads_back(const struct login *login, const struct answer *answer)
{
    VEC_EACH (link, &answer->document->links)
        if (link->url.href.len && !url_query(&link->url).len && !str_eq(link->url.href, answer->url->href) &&
            !str_eq(link->url.href, login->plan.start.href) &&
            indicators_is_login_page(&login->form_page, &link->url))
            return true;
    return str_find(answer->content, S("history.back(")) != STR_NONE ||
           str_find(answer->content, S("history.go(-")) != STR_NONE;
}

/* The lines that the form's page did not have. */
struct new_text {
    size_t length, lines;
    bool has_sentence, has_notice_words, has_user;
};

static bool ends_sentence(str line)
{
    return str_ends(line, S(".")) || str_ends(line, S("!")) || str_ends(line, S("。"));
}

static struct new_text new_text_of(const struct login *login, const struct document *document)
{
    struct new_text text = {0};
    str account = login->plan.identity->user, user = str_next(&account, '@');
    for (str rest = document->text.plain, line;
         text.length <= MAX_NOTICE_LENGTH && str_next_line(&rest, &line);) {
        if (!line.len || str_find(login->form_text, line) != STR_NONE)
            continue;
        text.length += line.len;
        text.lines++;
        text.has_user = text.has_user || (user.len && str_find_nocase(line, user) != STR_NONE);
        text.has_sentence = text.has_sentence || ends_sentence(line);
        text.has_notice_words = text.has_notice_words || text_mentions(line, WORDS_NOTICE) ||
                                keyword_flags_within(line) & KEYWORD_FAULT;
    }
    return text;
}

static bool is_built_by_script(const struct login *login, const struct answer *answer)
{
    bool has_new_script = false;
    VEC_EACH (link, &answer->document->links)
        has_new_script |= link->flags & LINK_SCRIPT && !map_get(&login->anonymous_links, link->url.href);
    return answer->document->looks_empty &&
           (has_new_script || (!answer->document->text.plain.len && !leads_back(login, answer)));
}

static bool shows_new_media(const struct login *login, const struct answer *answer)
{
    VEC_EACH (link, &answer->document->links)
        if (role_is_embedded(link->role) && !(link->flags & (LINK_SCRIPT | LINK_STYLE_SHEET)) &&
            is_new_way(login, answer, &link->url))
            return true;
    return false;
}

static enum page_kind kind_of_page(const struct login *login, const struct answer *answer)
{
    const struct document *document = answer->document;
    if (document->kind == DOCUMENT_TEXT) /* which may be a file that was asked for, whatever it says */
        return new_text_of(login, document).lines == 1 ? PAGE_PHRASE : PAGE_CONTENT;
    if (document->kind != DOCUMENT_HTML || is_built_by_script(login, answer) || leads_on(login, answer))
        return PAGE_CONTENT;
    struct new_text text = new_text_of(login, document);
    if (text.length > MAX_NOTICE_LENGTH)
        return PAGE_CONTENT;
    bool is_notice = text.lines <= MAX_NOTICE_LINES
                         ? text.has_notice_words || text.has_sentence || document->alerts.count
                         : text.has_notice_words && text.has_sentence;
    if (is_notice || (!text.length && !shows_new_media(login, answer)) || leads_back(login, answer))
        return PAGE_NOTICE;
    /* A greeting may be all that a login adds to a start page, which then still leads to the site. */
    bool is_site = text.has_user && str_eq(answer->url->href, login->plan.start.href) &&
                   login_count_ways(login, answer) > 1;
    return text.lines <= MAX_NOTICE_LINES && !is_site ? PAGE_PHRASE : PAGE_SHORT;
}

void login_note_page(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    bool is_plain =
        page->is_on_site && answer->response->status < 300 && !(page->indicators & INDICATOR_LOGIN_FORM);
    enum page_kind kind = is_plain ? kind_of_page(login, answer) : PAGE_CONTENT;
    if (is_plain && login->page_kind != PAGE_CONTENT) {
        login->page_kind = kind;
        login->page_text = answer->document->fingerprint.whole;
    }
    /* An answer that is meant for a program need not lead on. */
    if (login->stage == STAGE_ANSWERING)
        login->was_stranded = kind <= PAGE_PHRASE && answer->document->kind == DOCUMENT_HTML &&
                              !login_count_ways(login, answer) && !login->settings->data;
}
