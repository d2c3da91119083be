#include "auth/form_fields.h"

#include <assert.h>
#include <limits.h>

#include "keywords/words.h"

enum {
    MAX_NAME_LENGTH = 256
};

const struct control *form_first_control(const struct form *form, control_test *fits)
{
    VEC_EACH (control, &form->controls)
        if (fits(control))
            return control;
    return NULL;
}

int form_count_controls(const struct form *form, control_test *fits)
{
    int count = 0;
    VEC_EACH (control, &form->controls)
        if (fits(control))
            count++;
    return count;
}

/* A control is asked about many times, so a page could make that slow with one huge name. */
static bool name_mentions(str name, enum form_words list)
{
    return name.len <= MAX_NAME_LENGTH && text_mentions(name, list);
}

bool control_mentions(const struct control *control, enum form_words list)
{
    return name_mentions(control->name, list) || name_mentions(control->id, list);
}

bool control_shows(const struct control *control, enum form_words list)
{
    return control_mentions(control, list) || name_mentions(control->label, list) ||
           text_mentions(control->caption, list) || name_mentions(control->autocomplete, list);
}

bool control_is_plainly_code(const struct control *control)
{
    return control_takes_text(control) &&
           (name_mentions(control->autocomplete, WORDS_CODE) || control_mentions(control, WORDS_CODE)) &&
           !control_mentions(control, WORDS_SPARE_CODE);
}

bool control_is_search_box(const struct control *control)
{
    return str_eq_nocase(control->type, S("search")) || name_is_among(control->name, WORDS_SEARCH_NAME) ||
           control_mentions(control, WORDS_SEARCH);
}

bool control_is_password(const struct control *control)
{
    return control->kind == CONTROL_PASSWORD && control_takes_text(control) &&
           !control_is_plainly_code(control);
}

/* A long name begins with the parts of the page that hold the field. Its end tells of the field itself. */
static str last_words(str name, int count)
{
    if (name.len > MAX_NAME_LENGTH)
        return S("");
    str tail = name;
    for (str rest = name; word_next(&rest).len;)
        if (count-- <= 0)
            word_next(&tail);
    return tail;
}

static bool is_text_field(const struct control *control)
{
    return control->kind == CONTROL_TEXT && control_takes_text(control);
}

bool control_is_plain_password(const struct control *control)
{
    return is_text_field(control) && text_mentions(last_words(control->name, 1), WORDS_PASSWORD) &&
           !control_is_plainly_code(control);
}

bool control_is_hint(const struct form *form, const struct control *control)
{
    bool is_beside_password = (control > form->controls.items && control[-1].kind == CONTROL_PASSWORD) ||
                              (control < VEC_LAST(&form->controls) && control[1].kind == CONTROL_PASSWORD);
    if (!is_beside_password || !is_text_field(control))
        return false;
    str name = control->name.len ? control->name : control->id, end = last_words(name, 1);
    return name_mentions(control->value, WORDS_PASSWORD) ||
           (text_mentions(last_words(name, 2), WORDS_PASSWORD) && !text_mentions(end, WORDS_USER) &&
            !text_mentions(end, WORDS_MAIL));
}

static int user_name_score(const struct control *control)
{
    if (control_mentions(control, WORDS_REALM))
        return -3;
    if (control_mentions(control, WORDS_USER) || name_is_among(control->name, WORDS_USER_NAME))
        return 4;
    if (control_mentions(control, WORDS_MAIL) || str_eq_nocase(control->type, S("email")))
        return 3;
    return control_shows(control, WORDS_USER) || control_shows(control, WORDS_MAIL) ? 2 : 0;
}

int user_field_score(const struct form *form, const struct control *control)
{
    if (!is_text_field(control) || control_is_search_box(control) || control_is_plainly_code(control) ||
        control_mentions(control, WORDS_TRAP) || control_mentions(control, WORDS_CAPTCHA) ||
        control_is_hint(form, control))
        return INT_MIN;
    return user_name_score(control) + (control_completes(control, "username") ? 6 : 0) -
           (control->is_tucked_away ? 12 : 0);
}

/* Among equals, the nearest before `end`. A button ends an earlier part of a page-wide form. */
static const struct control *user_field_before(const struct form *form, const struct control *end,
                                               const struct control *password)
{
    assert(form->controls.items);
    const struct control *best = NULL;
    int best_score = INT_MIN + 1;
    bool is_past_button = false;
    for (const struct control *control = form->controls.items; control < end; control++) {
        int score = control == password ? INT_MIN : user_field_score(form, control);
        is_past_button |= control_is_button(control);
        if (score >= best_score || (is_past_button && score > INT_MIN)) {
            best = control;
            best_score = score;
            is_past_button = false;
        }
    }
    return best;
}

const struct control *user_field_for(const struct form *form, const struct control *password)
{
    if (!form->controls.count)
        return NULL;
    const struct control *end = VEC_LAST(&form->controls) + 1;
    const struct control *user = user_field_before(form, password ? password : end, password);
    if (user || !password)
        return user;
    user = user_field_before(form, end, password);
    return user && user_field_score(form, user) > 0 ? user : NULL;
}
