#include "auth/form_purpose.h"

#include "auth/form_fields.h"
#include "keywords/login.h"

enum {
    MAX_PART_REACH = 200, /* controls on either side of a field */
    MAX_LABEL_LENGTH = 128,
};

/* What each hint adds to a form's score or takes from it. A bare pair of fields is a login. */
enum weight {
    WEIGHT_FIELD = 1,
    WEIGHT_FAINT = 2,
    WEIGHT_FAIR = 3,
    WEIGHT_STRONG = 4,
    WEIGHT_DECISIVE = 6,
};

static bool names_account_work(str text)
{
    return text_mentions(text, WORDS_SIGN_UP) || text_mentions(text, WORDS_INSTALLER) ||
           text_mentions(text, WORDS_RECOVERY);
}

static bool names_other_purpose(str text)
{
    return names_account_work(text) || text_mentions(text, WORDS_OTHER_PURPOSE);
}

/* Only the last segment counts: /install/login is a login. */
static str last_segment(const struct url *url)
{
    str path = url_path(url);
    return str_skip(path, str_find_last(str_head(path, path.len - 1), '/'));
}

bool form_is_named_otherwise(const struct form *form)
{
    return names_other_purpose(form->id) || names_other_purpose(form->name) ||
           names_other_purpose(last_segment(&form->action));
}

bool form_is_named_login(const struct form *form)
{
    return text_mentions(form->id, WORDS_LOGIN) || text_mentions(form->name, WORDS_LOGIN) ||
           url_is_part_of_login(&form->action);
}

static bool says_login(str text)
{
    return label_means_login(text) || text_mentions(text, WORDS_LOGIN);
}

/* "Log in or sign up" says nothing. */
static enum purpose purpose_of(bool is_login, bool is_other)
{
    return is_login == is_other ? PURPOSE_UNKNOWN : is_login ? PURPOSE_LOGIN : PURPOSE_OTHER;
}

static enum purpose title_purpose(str title)
{
    return purpose_of(says_login(title) || text_mentions(title, WORDS_RETURNING),
                      names_account_work(title) || text_mentions(title, WORDS_NEWCOMER));
}

enum purpose heading_purpose(const struct form *form, const struct control *field)
{
    enum purpose purpose = title_purpose(field->heading);
    return purpose ? purpose : title_purpose(form->page_title);
}

enum purpose button_purpose(const struct control *button)
{
    if (!button)
        return PURPOSE_UNKNOWN;
    str label = str_head(button_label(button), MAX_LABEL_LENGTH);
    if (label_means_login(label))
        return PURPOSE_LOGIN;
    if (names_other_purpose(label) || text_mentions(label, WORDS_SAVING))
        return says_login(label) && !text_mentions(label, WORDS_RECOVERY) ? PURPOSE_UNKNOWN : PURPOSE_OTHER;
    if (says_login(label))
        return PURPOSE_LOGIN;
    return purpose_of(control_mentions(button, WORDS_LOGIN),
                      names_other_purpose(str_head(button->name, MAX_LABEL_LENGTH)) ||
                          names_other_purpose(str_head(button->id, MAX_LABEL_LENGTH)));
}

/* A button that ends a part. It may be disabled until the fields are filled; "Show password" is none. */
static bool is_main_button(const struct control *control)
{
    bool submits = control->kind == CONTROL_SUBMIT || control->kind == CONTROL_IMAGE;
    bool is_scripted = control->kind == CONTROL_OTHER && str_eq_nocase(control->type, S("button"));
    str label = str_head(button_label(control), MAX_LABEL_LENGTH);
    if (!submits && !(is_scripted && (label.len || control->event_target.len)))
        return false;
    return label_means_login(label) ||
           !(text_mentions(label, WORDS_ASIDE) || control_mentions(control, WORDS_ASIDE));
}

static bool lies_in_login(const struct control *field)
{
    return title_purpose(field->heading) == PURPOSE_LOGIN || control_mentions(field, WORDS_LOGIN);
}

/* Sign-up forms have several headings too, so only a login heading splits a form. */
static bool is_set_apart(const struct control *field, const struct control *other)
{
    return control_takes_text(other) && other->heading.ptr != field->heading.ptr && lies_in_login(field) &&
           !lies_in_login(other);
}

/* A script's button with no plain purpose may only check a name or choose a country. */
static bool ends_part(const struct control *control)
{
    return is_main_button(control) && (control->kind != CONTROL_OTHER || button_purpose(control));
}

/* Of a script's buttons whose labels do not name the login, "OK" or one with its name sends it. */
static bool is_likelier_link(const struct control *button, const struct control *earlier)
{
    return !ends_part(earlier) && !name_is_among(button_label(earlier), WORDS_YES) &&
           (button_purpose(button) == PURPOSE_LOGIN || name_is_among(button_label(button), WORDS_YES));
}

static void weigh_button(struct form_part *part, const struct control *button)
{
    const struct control *earlier = part->button;
    bool submits = button->kind != CONTROL_OTHER;
    enum purpose earlier_purpose = button_purpose(earlier);
    if (!earlier || (submits && !ends_part(earlier)) || is_likelier_link(button, earlier)) {
        part->button = button;
    } else if (earlier_purpose != PURPOSE_LOGIN && (submits || earlier->kind == CONTROL_OTHER) &&
               label_means_login(button_label(button))) {
        part->is_shared = earlier_purpose == PURPOSE_OTHER;
        part->button = button;
    }
}

/* With none after the field, the form's first button, as Enter would press, unless that is another part's. */
static const struct control *button_above(const struct form *form, const struct control *field)
{
    const struct control *button = form_first_control(form, control_is_button);
    if (!button || button > field || !is_main_button(button))
        return NULL;
    bool is_own = form_count_controls(form, control_takes_text) <= 2 && !button_purpose(button);
    return is_own || button_purpose(button) == PURPOSE_LOGIN ? button : NULL;
}

struct form_part form_part_around(const struct form *form, const struct control *field)
{
    struct form_part part = {.first = field, .end = field + 1};
    while (part.first > form->controls.items && field - part.first < MAX_PART_REACH &&
           !ends_part(part.first - 1) && !is_set_apart(field, part.first - 1))
        part.first--;
    for (; part.end <= VEC_LAST(&form->controls) && part.end - field < MAX_PART_REACH; part.end++) {
        if (is_set_apart(field, part.end) ||
            (control_takes_text(part.end) && part.button && ends_part(part.button)))
            break;
        if (is_main_button(part.end))
            weigh_button(&part, part.end);
    }
    if (!part.button)
        part.button = button_above(form, field);
    return part;
}

static int weigh(enum purpose purpose, int for_login, int against)
{
    return purpose == PURPOSE_LOGIN ? for_login : purpose == PURPOSE_OTHER ? -against : 0;
}

/* A login asks for little besides the account, and never who the visitor is. */
static int further_control_score(const struct form *form, const struct control *control)
{
    if (control->invisible || control->is_tucked_away || control->disabled)
        return 0;
    if (control->kind == CONTROL_CHECKBOX)
        return weigh(
            purpose_of(control_mentions(control, WORDS_REMEMBER), control_shows(control, WORDS_CONSENT)),
            WEIGHT_FAINT, WEIGHT_FAINT);
    if (control->kind == CONTROL_RADIO || control->kind == CONTROL_SELECT)
        return control_mentions(control, WORDS_PROFILE) ? -WEIGHT_FAINT : 0;
    if (!control_takes_text(control) || control_is_search_box(control) || control_is_hint(form, control) ||
        control_mentions(control, WORDS_CAPTCHA) || control_is_digit_box(control))
        return 0;
    return control_shows(control, WORDS_PROFILE) ? -WEIGHT_STRONG : -WEIGHT_FIELD;
}

static int fields_score(const struct form_choice *choice, const struct form_part *part)
{
    const struct control *password = choice->password;
    int score = choice->user ? 2 * WEIGHT_FIELD : WEIGHT_FIELD;
    for (const struct control *control = part->first; control < part->end; control++)
        if (control != choice->user && control != password && control != choice->code)
            score += further_control_score(choice->form, control);
    score += control_completes(password, "current-password") ? WEIGHT_FAINT : 0;
    /* Some logins say so too, to keep password managers away. */
    score -= control_completes(password, "new-password") ? WEIGHT_FAIR : 0;
    score -=
        control_mentions(password, WORDS_NEW_PASSWORD) || text_mentions(password->label, WORDS_NEW_PASSWORD)
            ? WEIGHT_FAIR
            : 0;
    score -= password->kind == CONTROL_TEXT ? WEIGHT_FAIR : 0;
    return score + weigh(purpose_of(control_mentions(password, WORDS_LOGIN),
                                    control_mentions(password, WORDS_SIGN_UP) ||
                                        control_mentions(password, WORDS_PROFILE)),
                         WEIGHT_FIELD, WEIGHT_FAIR);
}

/* The page's title and address describe its main form, and a login may stand in the corner of any page. */
static int surroundings_score(const struct url *page, const struct form_choice *choice)
{
    enum purpose heading = title_purpose(choice->password->heading);
    enum purpose title = title_purpose(choice->form->page_title);
    if (!title)
        title = purpose_of(url_means_login(page), names_account_work(last_segment(page)));
    return heading ? weigh(heading, WEIGHT_FAIR, WEIGHT_STRONG) : weigh(title, WEIGHT_FIELD, WEIGHT_FAIR);
}

int login_score(const struct url *page, const struct form_choice *choice, const struct form_part *part)
{
    const struct form *form = choice->form;
    enum purpose button = button_purpose(part->button);
    if (button == PURPOSE_OTHER)
        return -1;
    int score = fields_score(choice, part) + surroundings_score(page, choice);
    if (button == PURPOSE_LOGIN && !part->is_shared)
        score += says_login(button_label(part->button)) ? WEIGHT_DECISIVE : WEIGHT_FAINT;
    score += form_is_named_login(form) ? WEIGHT_FAIR : 0;
    return score - (form_is_named_otherwise(form) ? WEIGHT_DECISIVE : 0);
}
