/* The forms of a login that ask nothing and only lead on. Others of that shape order or delete things. */
#include "auth/form_choice.h"

#include "auth/login_words.h"
#include "keywords/login.h"

static const char protocol_fields[] = "SAMLResponse SAMLRequest SAMLart wresult id_token LARES openid.mode";
static const char agreeing_words[] =
    "yes accept allow approve authoriz proceed continue weiter zustimm akzept "
    "erlaub autoris aceptar permitir continuar accetta";
static const char refusing_words[] = "reject deny declin cancel ablehn refus don't not";

static bool only_leads_on(const struct form *form)
{
    VEC_EACH (control, &form->controls)
        if (control_takes_text(control))
            return false;
    return form->action.href.len && !mentions(url_path(&form->action), "logout") &&
           !url_means_logout(&form->action);
}

static bool has_field(const struct form *form, const char *names)
{
    VEC_EACH (control, &form->controls)
        if (str_is_one_of(control->name, names))
            return true;
    return false;
}

static const struct control *first_button(const struct form *form)
{
    VEC_EACH (control, &form->controls)
        if (control_is_button(control))
            return control;
    return NULL;
}

static bool choose(struct form_choice *choice, enum form_kind kind, const struct form *form,
                   const struct control *button)
{
    *choice = (struct form_choice){.kind = kind, .form = form, .button = button};
    return true;
}

/* The names of OAuth and CAS are ordinary words, so such a form must also cross to another origin. */
static bool speaks_protocol(const struct answer *page, const struct form *form)
{
    bool crosses = !url_same_origin(page->url, &form->action);
    return has_field(form, protocol_fields) ||
           (crosses && has_field(form, "state") && has_field(form, "code client_id access_token"));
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
        count += control_is_button(control) && control->name.len;
    return count;
}

bool form_choose_hand_off(const struct answer *page, bool at_provider, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms)
        if (only_leads_on(form) && count_choices(form) <= 1 &&
            (speaks_protocol(page, form) || submits_itself(page, form, at_provider)))
            return choose(choice, FORM_HAND_OFF, form, first_button(form));
    return false;
}

/* "Sign in", or "Sign in with the company account". */
static bool offers_login(const struct control *button)
{
    str label = button_label(button);
    str rest = label;
    for (int words = 0; words < 2 && str_next_word(&rest).len; words++)
        if (label_means_login(str_head(label, label.len - rest.len)))
            return true;
    return mentions_word(label, "sso saml openid");
}

bool form_choose_provider_button(const struct document *document, struct form_choice *choice)
{
    int count = 0;
    VEC_EACH (form, &document->forms) {
        const struct control *button = first_button(form);
        if (button && only_leads_on(form) && url_is_part_of_login(&form->action) && offers_login(button))
            count += choose(choice, FORM_HAND_OFF, form, button);
    }
    return count == 1;
}

static const struct control *agreeing_button(const struct form *form)
{
    VEC_EACH (control, &form->controls) {
        str label = button_label(control);
        if (control_is_button(control) && !mentions_word(label, refusing_words) &&
            !str_is_one_of(label, "no nein non") &&
            (str_is_one_of(label, "ok ja oui sí sim да") || mentions_word(label, agreeing_words) ||
             mentions_word(control->name, agreeing_words)))
            return control;
    }
    return NULL;
}

static bool asks_to_stay(const struct document *document)
{
    static const char *const questions[] = {
        "stay signed in",    "stay logged in",     "keep me signed in", "trust this browser",
        "trust this device", "angemeldet bleiben", "rester connecté",
    };
    for (size_t i = 0; i < COUNT_OF(questions) && document->forms.count == 1; i++)
        if (str_find_nocase(document->text.plain, str_of(questions[i])) != STR_NONE)
            return true;
    return false;
}

bool form_choose_confirmation(const struct answer *page, bool at_provider, struct form_choice *choice)
{
    VEC_EACH (form, &page->document->forms) {
        const struct control *button = agreeing_button(form);
        if (!button || !only_leads_on(form))
            continue;
        if (url_is_part_of_login(&form->action) || asks_to_stay(page->document) ||
            (at_provider && mentions(url_path(&form->action), "consent kmsi approv grant")))
            return choose(choice, FORM_CONFIRMATION, form, button);
    }
    return false;
}
