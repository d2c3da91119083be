/* The forms of a login that ask nothing and only lead on. Others of that shape order or delete things. */
#include "auth/form_choice.h"

#include "auth/form_fields.h"
#include "keywords/login.h"
#include "keywords/parameters.h"

static bool only_leads_on(const struct form *form)
{
    VEC_EACH (control, &form->controls)
        if (control_takes_text(control))
            return false;
    return form->action.href.len && !text_mentions(url_path(&form->action), WORDS_LOGOUT) &&
           !url_means_logout(&form->action);
}

static bool has_field(const struct form *form, enum form_words names)
{
    VEC_EACH (control, &form->controls)
        if (name_is_among(control->name, names))
            return true;
    return false;
}

static bool choose(struct form_choice *choice, enum form_kind kind, const struct form *form,
                   const struct control *button)
{
    *choice = (struct form_choice){.kind = kind, .form = form, .button = button};
    return true;
}

/* The names of OAuth and CAS are ordinary words, so such a form must also cross to another origin. */
static bool has_sso_fields(const struct answer *page, const struct form *form)
{
    bool crosses = !url_same_origin(page->url, &form->action);
    return has_field(form, WORDS_HAND_OFF_FIELD) ||
           (crosses && has_field(form, WORDS_OAUTH_STATE) && has_field(form, WORDS_OAUTH_GRANT));
}

static bool submits_itself(const struct answer *page, const struct form *form, bool at_provider)
{
    return page->document->forms.count == 1 && (at_provider || url_is_part_of_login(&form->action)) &&
           str_find(page->content, S(".submit(")) != STR_NONE;
}

/* Buttons without a name all send the same. */
static int count_choices(const struct form *form)
{
    int count = 0;
    VEC_EACH (control, &form->controls)
        if (control_is_button(control) && control->name.len)
            count++;
    return count;
}

bool form_choose_hand_off(const struct answer *page, bool at_provider, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms)
        if (only_leads_on(form) && count_choices(form) <= 1 &&
            (has_sso_fields(page, form) || submits_itself(page, form, at_provider)))
            return choose(choice, FORM_HAND_OFF, form, form_first_control(form, control_is_button));
    return false;
}

/* "Sign in", or "Sign in with the company account". */
bool label_offers_provider(str label)
{
    str rest = label;
    for (int words = 0; words < 2 && str_next_word(&rest).len; words++)
        if (label_means_login(str_head(label, label.len - rest.len)))
            return true;
    return text_mentions(label, WORDS_PROVIDER);
}

bool form_choose_provider_button(const struct document *document, struct form_choice *choice)
{
    int count = 0;
    VEC_EACH (form, &document->forms) {
        const struct control *button = form_first_control(form, control_is_button);
        if (button && only_leads_on(form) && url_is_part_of_login(&form->action) &&
            label_offers_provider(button_label(button))) {
            choose(choice, FORM_HAND_OFF, form, button);
            count++;
        }
    }
    return count == 1;
}

static bool asks_something(const struct control *control)
{
    return control_takes_text(control) && !control_is_search_box(control);
}

static bool is_login_button(const struct control *control)
{
    return (control_is_button(control) || control->event_target.len) &&
           label_means_login(button_label(control));
}

/* "Anmelden" also enrols for a course, whose id such a form would carry. */
static bool names_record(const struct control *control)
{
    return control->kind == CONTROL_HIDDEN && control->value.len && !str_starts(control->name, S("_")) &&
           !parameter_guards_against_forgery(control->name) && !parameter_names_token(control->name) &&
           !parameter_names_way_back(control->name) && !label_means_login(control->value);
}

bool form_choose_login_button(const struct answer *page, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms) {
        const struct control *button = form_first_control(form, is_login_button);
        if (button && form->action.href.len && !form_first_control(form, asks_something) &&
            !url_means_logout(&form->action) && !(form->is_post && form_first_control(form, names_record)))
            return choose(choice, FORM_HAND_OFF, form, button);
    }
    return false;
}

static const struct control *agreeing_button(const struct form *form)
{
    VEC_EACH (control, &form->controls) {
        str label = button_label(control);
        if (control_is_button(control) && !text_mentions(label, WORDS_REFUSING) &&
            !name_is_among(label, WORDS_NO) &&
            (name_is_among(label, WORDS_YES) || text_mentions(label, WORDS_AGREEING) ||
             text_mentions(control->name, WORDS_AGREEING)))
            return control;
    }
    return NULL;
}

static bool asks_to_stay(const struct document *document)
{
    return document->forms.count == 1 && text_mentions(document->text.plain, WORDS_STAYING);
}

bool form_choose_confirmation(const struct answer *page, bool at_provider, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms) {
        const struct control *button = agreeing_button(form);
        if (!button || !only_leads_on(form))
            continue;
        if (url_is_part_of_login(&form->action) || asks_to_stay(page->document) ||
            (at_provider && text_mentions(url_path(&form->action), WORDS_GRANTING)))
            return choose(choice, FORM_CONFIRMATION, form, button);
    }
    return false;
}
