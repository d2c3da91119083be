/* Why a login failed: what the site said, and the option that would help. */
#include "auth/login_state.h"

#include "keywords/forms.h"

enum {
    SITE_ERROR_LIMIT = 300,
    LINES_SEARCHED = 200,
};

static void add_if_new(struct buf *message, str form_text, str line)
{
    line = str_trim(line);
    if (line.len && message->len + line.len < SITE_ERROR_LIMIT && str_find(form_text, line) == STR_NONE &&
        str_find(buf_str(message), line) == STR_NONE)
        buf_printf(message, "%s%.*s", message->len ? " " : "", STR_ARG(line));
}

/* A script may be what shows the error. Its string is a sentence that the form's page did not hold. */
static void add_scripted_error(struct buf *message, str form_source, str source)
{
    for (int strings = 0; strings < LINES_SEARCHED && str_find(source, S("(\"")) != STR_NONE; strings++) {
        source = str_skip(source, str_find(source, S("(\"")) + 2);
        str string = str_next(&source, '"');
        if (str_find_char(string, ' ') != STR_NONE && str_find_char(string, '<') == STR_NONE)
            add_if_new(message, form_source, string);
    }
}

/* What the page marks as an error; failing that, what it says that the form's page did not. */
str login_site_error(struct login *login, const struct answer *answer)
{
    const struct document *document = answer->document;
    struct buf message = {0};
    for (size_t i = 0; i < MIN(document->alerts.count, LINES_SEARCHED); i++)
        add_if_new(&message, login->form_text, document->alerts.items[i]);
    str rest = message.len ? S("") : document->text.plain, line;
    for (int lines = 0; lines < LINES_SEARCHED && str_next_line(&rest, &line); lines++)
        add_if_new(&message, login->form_text, line);
    if (!message.len && login->form_source.len)
        add_scripted_error(&message, login->form_source, answer->content);
    return arena_take_buf(&login->arena, &message);
}

/* For an answer that was no verdict on the credentials; otherwise NULL. */
static const char *remedy_for_status(const struct login *login)
{
    int status = login->error_status;
    if (status == 429 || status > 500)
        return "it is busy or down, so try again later";
    if (text_mentions(login->site_error, WORDS_PASSWORD))
        return NULL;
    if (status == 500)
        return "it failed on what was posted, which a script may have to complete; try --browser";
    if (status == 406 || status == 412 || status == 415 || status == 419)
        return "it does not take the form as it stands in the page; try --browser, or --login-data";
    return NULL;
}

/* For a login that the site did not refuse. */
static const char *remedy_without_refusal(struct login *login)
{
    if (login->wants_new_password)
        return "the site wants a new password to be chosen, so do that in a browser first";
    if (login->has_further_question)
        return arena_printf(&login->arena,
                            "answer the site's further question with --login-field '%.*s=VALUE'",
                            STR_ARG(login->unfilled));
    if (text_mentions(login->site_error, WORDS_PASSWORD))
        return "check the user name and the password; if they are right, try --logged-in-text or --browser";
    return "if the login did work, name a text that only logged-in users see with --logged-in-text; "
           "otherwise try --browser";
}

static const char *remedy_for_refusal(struct login *login)
{
    if (!login->submissions[FORM_PASSWORD])
        return "check the user name, or try --browser";
    if (login->was_forced_to_post)
        return "check the user name and the password; if they are right, try --browser, or --password-in-url "
               "if the site takes them only in an address";
    if (login->unfilled.len)
        return arena_printf(&login->arena,
                            "check the user name and the password, or fill in what stayed empty with "
                            "--login-field '%.*s=VALUE'",
                            STR_ARG(login->unfilled));
    return "check the user name and the password; if they are right, try --login-form, --login-field or "
           "--browser";
}

static const char *remedy_for(struct login *login)
{
    if (remedy_for_status(login))
        return remedy_for_status(login);
    if (login->submissions[FORM_CODE])
        return "check --totp-secret, and this machine's clock";
    if (text_mentions(login->unfilled, WORDS_CAPTCHA) ||
        text_mentions(login->site_error, WORDS_NEEDS_BROWSER))
        return "log in with --browser";
    if (text_mentions(login->unfilled, WORDS_CODE))
        return "check the password, and give the key for one-time codes with --totp-secret";
    if (login->was_refused && login->submissions[FORM_QUESTION])
        return "check the answer in --login-field";
    bool asks_for_more = login->wants_new_password || login->has_further_question;
    return login->was_refused && !asks_for_more ? remedy_for_refusal(login) : remedy_without_refusal(login);
}

void login_fail(struct login *login, const char *cause)
{
    if (remedy_for_status(login))
        cause =
            arena_printf(&login->arena, "the site answered the login with status %d", login->error_status);
    else if (login->was_refused)
        cause = "the site refused the login";
    if (login->site_error.len)
        cause = arena_printf(&login->arena, "%s (it says: \"%.*s\")", cause, STR_ARG(login->site_error));
    login_end(login, LOGIN_FAILED, "%s; %s", cause, remedy_for(login));
}
