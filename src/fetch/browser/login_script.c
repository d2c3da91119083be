#include "fetch/browser/login_script.h"

#include "fetch/browser/devtools.h"
#include "fetch/browser/scripts.h"
#include "keywords/forms.h"

static json_t *pattern_of(const enum form_words *lists, size_t count)
{
    struct buf pattern = {0};
    for (size_t i = 0; i < count; i++)
        form_words_pattern(&pattern, lists[i]);
    json_t *text = json_from_text(buf_str(&pattern));
    buf_release(&pattern);
    return text;
}

void login_script_add(struct buf *script)
{
    static const enum form_words code[] = {WORDS_CODE}, maybe_code[] = {WORDS_MAYBE_CODE},
                                 detour[] = {WORDS_ASIDE, WORDS_SIGN_UP, WORDS_RECOVERY};
    json_t *patterns = json_pack("{so so so}", "code", pattern_of(code, COUNT_OF(code)), "maybeCode",
                                 pattern_of(maybe_code, COUNT_OF(maybe_code)), "detour",
                                 pattern_of(detour, COUNT_OF(detour)));
    buf_printf(script, "(%.*s)(", STR_ARG(LOGIN_JS));
    json_append(script, patterns);
    buf_add_char(script, ')');
    json_decref(patterns);
}

static json_int_t form_of(const json_t *controls, size_t index)
{
    return json_integer_value(json_object_get(json_array_get(controls, index), "form"));
}

struct login_request login_script_request(const struct window_options *options, const struct url *url,
                                          const json_t *survey)
{
    struct login_request request = {
        .controls = options->choose_controls(options->context, url, json_text_at(survey, "outline"))};
    const json_t *controls = json_object_get(survey, "controls");
    size_t user = request.controls.user, password = request.controls.password;
    for (size_t i = 0; i < json_array_size(controls) && request.code_count < MAX_CODE_FIELDS; i++) {
        bool belongs = password == NO_CONTROL ||
                       (i != user && i != password && form_of(controls, i) == form_of(controls, password));
        if (belongs && json_true_at(json_array_get(controls, i), "isCode"))
            request.codes[request.code_count++] = i;
    }
    if (password == NO_CONTROL && request.code_count)
        request.controls = (struct login_controls){NO_CONTROL, NO_CONTROL, NO_CONTROL};
    return request;
}

static void add_place(json_t *places, size_t index)
{
    json_array_append_new(places, index == NO_CONTROL ? json_null() : json_integer((json_int_t)index));
}

json_t *login_script_places(const struct login_request *request)
{
    json_t *places = json_array();
    add_place(places, request->controls.user);
    add_place(places, request->controls.password);
    add_place(places, request->controls.button);
    for (size_t i = 0; i < request->code_count; i++)
        add_place(places, request->codes[i]);
    return places;
}
