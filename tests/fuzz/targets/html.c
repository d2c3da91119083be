/* Input: a Content-Type on the first line, then a page. */
#include "auth/indicators.h"
#include "base/utf8.h"
#include "support/documents.h"

static void require_sound_form(struct arena *arena, const struct form *form)
{
    REQUIRE(utf8_is_valid(form->id) && utf8_is_valid(form->name));
    if (form->action.href.len)
        require_normal_url(arena, &form->action);
    VEC_EACH (control, &form->controls) {
        str texts[] = {control->type,         control->name,  control->value,      control->id,
                       control->autocomplete, control->label, control->form_action};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            REQUIRE(utf8_is_valid(texts[i]));
    }
}

static void require_sound_indicators(const struct extract_input *input, const struct document *document)
{
    struct answer answer = {input->url, &(struct response){.status = 200}, document, input->body};
    unsigned indicators = indicators_of(&(struct login_settings){0}, &answer);
    REQUIRE(!(indicators & INDICATOR_LOGOUT_LINK) ||
            !(indicators & (INDICATOR_LOGIN_LINK | INDICATOR_LOGIN_FORM | INDICATOR_HAND_OFF)));
    REQUIRE(!(indicators & (INDICATOR_SAID_IN | INDICATOR_SAID_OUT)));
}

void fuzz(struct arena *arena, str input)
{
    struct url url = fuzz_url(arena, S("https://wiki.example.org/docs/page?id=1"));
    struct extract_input page = {.url = &url, .content_type = str_next(&input, '\n')};
    page.body = input;
    page.wants = EXTRACT_FORMS | EXTRACT_FINGERPRINT | EXTRACT_TEXT | (input.len % 2 ? EXTRACT_CONTENT : 0);
    struct document document = extract_checked(arena, &page);
    VEC_EACH (form, &document.forms)
        require_sound_form(arena, form);
    require_sound_indicators(&page, &document);
    require_faithful_rewriting(arena, page);
}
