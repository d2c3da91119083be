#include "auth/form_fill.h"

#include <assert.h>
#include <uniconv.h>

#include "base/codec.h"
#include "keywords/forms.h"

#define URLENCODED "application/x-www-form-urlencoded"

struct form_writer {
    struct buf body;
    struct buf boundary; /* empty unless it is multipart */
    const char *charset;
    bool is_post;
};

/* In the page's charset. What that cannot spell goes as UTF-8, which is the server's best chance. */
static void add_encoded(struct form_writer *writer, str text, void (*add)(struct buf *, str))
{
    size_t length = 0;
    char *converted = u8_conv_to_encoding(writer->charset, iconveh_error, (const uint8_t *)text.ptr, text.len,
                                          NULL, NULL, &length);
    add(&writer->body, converted ? (str){converted, length} : text);
    free(converted);
}

static void add_part_name(struct buf *out, str name)
{
    for (size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] == '"' || name.ptr[i] == '\r' || name.ptr[i] == '\n')
            url_form_encode(out, (str){name.ptr + i, 1});
        else
            buf_add_char(out, name.ptr[i]);
    }
}

static void add_value(struct form_writer *writer, str value, void (*add)(struct buf *, str))
{
    bool ends_line = str_ends(value, S("\n")) || str_ends(value, S("\r"));
    for (str line; value.len && str_next_line(&value, &line);) {
        add_encoded(writer, line, add);
        if (value.len || ends_line)
            add(&writer->body, S("\r\n"));
    }
}

static void add_entry(struct form_writer *writer, str name, str value)
{
    struct buf *body = &writer->body;
    if (writer->boundary.len) {
        buf_printf(body, "--%s\r\nContent-Disposition: form-data; name=\"", buf_cstr(&writer->boundary));
        add_encoded(writer, name, add_part_name);
        buf_add(body, S("\"\r\n\r\n"));
        add_value(writer, value, buf_add);
        buf_add(body, S("\r\n"));
    } else {
        buf_add(body, body->len ? S("&") : S(""));
        add_encoded(writer, name, url_form_encode);
        buf_add_char(body, '=');
        add_value(writer, value, url_form_encode);
    }
}

static bool is_sent(const struct control *control, const struct form_choice *choice)
{
    if (control->disabled || control->kind == CONTROL_OTHER)
        return false;
    if (control->kind == CONTROL_CHECKBOX || control->kind == CONTROL_RADIO)
        return control->checked;
    return !control_is_button(control) || control == choice->button;
}

static str digit_for(const struct control *box, const struct form *form, str code)
{
    for (const struct control *control = form->controls.items; control < box; control++)
        if (control_is_digit_box(control))
            code = str_skip(code, 1);
    return str_head(code, 1);
}

static str value_of(const struct form_writer *writer, const struct control *control,
                    const struct form_choice *choice, const struct form_entries *entries)
{
    if (control == choice->user && entries->user.ptr)
        return entries->user;
    if (control == choice->password && entries->password.ptr)
        return entries->password;
    if (choice->has_digit_boxes && control_is_digit_box(control) && entries->code.ptr)
        return digit_for(control, choice->form, entries->code);
    if (control == choice->code && entries->code.ptr)
        return entries->code;
    if (control->kind == CONTROL_HIDDEN && str_eq_nocase(control->name, S("_charset_")))
        return str_of(writer->charset);
    if (!choice->button || !name_is_among(control->name, WORDS_PRESSED_BUTTON))
        return control->value;
    if (choice->button->event_target.len)
        return choice->button->event_target;
    return choice->button->kind == CONTROL_OTHER ? choice->button->name : control->value;
}

static bool is_removed(const struct login_settings *overrides, str name)
{
    VEC_EACH (removed, &overrides->removed_fields)
        if (str_eq(*removed, name))
            return true;
    return false;
}

static const struct control *control_named(const struct form *form, str name)
{
    VEC_EACH (control, &form->controls)
        if (str_eq(control->name, name))
            return control;
    return NULL;
}

static void add_control(struct form_writer *writer, struct arena *arena, const struct control *control,
                        const struct form_choice *choice, const struct form_entries *entries)
{
    const struct login_settings *overrides = entries->overrides;
    const struct secret *given = overrides ? login_field_value(overrides, control->name) : NULL;
    if (given) {
        if (control == control_named(choice->form, control->name))
            add_entry(writer, control->name, secret_reveal(given));
    } else if (!is_sent(control, choice) ||
               (overrides && control->name.len && is_removed(overrides, control->name))) {
        return;
    } else if (control->kind == CONTROL_IMAGE) {
        for (const char *axis = "xy"; *axis; axis++) {
            const char *dot = control->name.len ? "." : "";
            add_entry(writer, str_of(arena_printf(arena, "%.*s%s%c", STR_ARG(control->name), dot, *axis)),
                      S("1"));
        }
    } else if (control->name.len) {
        add_entry(writer, control->name, value_of(writer, control, choice, entries));
    }
}

static void write_entries(struct form_writer *writer, struct arena *arena, const struct form_choice *choice,
                          const struct form_entries *entries)
{
    VEC_EACH (control, &choice->form->controls)
        add_control(writer, arena, control, choice, entries);
    if (entries->adds_fields)
        VEC_EACH (field, &entries->overrides->fields)
            if (!control_named(choice->form, field->name))
                add_entry(writer, field->name, secret_reveal(field->value));
    if (writer->boundary.len)
        buf_printf(&writer->body, "--%s--\r\n", buf_cstr(&writer->boundary));
}

void request_set_header(struct arena *arena, struct request *request, str name, str value)
{
    struct header header = {arena_str(arena, name), arena_str(arena, value)};
    VEC_EACH (earlier, &request->headers) {
        if (str_eq_nocase(earlier->name, name)) {
            *earlier = header;
            return;
        }
    }
    VEC_PUSH_IN(arena, &request->headers, header);
}

void request_set_referrer(struct arena *arena, struct request *request, const struct url *page)
{
    str referer =
        url_same_origin(page, &request->url) ? page->href : str_head(page->href, page->path_start + 1U);
    request_set_header(arena, request, S("Referer"), referer);
    if (request->method)
        request_set_header(arena, request, S("Origin"), url_origin(page));
}

static struct request post_of(struct arena *arena, const struct url *url, str type, str body)
{
    struct request request = {.method = "POST", .url = url_copy(arena, url), .body = arena_str(arena, body)};
    request_set_header(arena, &request, S("Content-Type"), type);
    return request;
}

struct request form_post(struct arena *arena, const struct url *url, str body)
{
    bool is_json = str_starts(str_trim(body), S("{\""));
    struct request request = post_of(arena, url, is_json ? S("application/json") : S(URLENCODED), body);
    request_set_referrer(arena, &request, url);
    return request;
}

static bool make_request(struct arena *arena, struct form_writer *writer, const struct url *action,
                         struct request *request)
{
    if (writer->is_post) {
        const char *type = URLENCODED;
        if (writer->boundary.len)
            type = arena_printf(arena, "multipart/form-data; boundary=%s", buf_cstr(&writer->boundary));
        *request = post_of(arena, action, str_of(type), buf_str(&writer->body));
        return true;
    }
    *request = (struct request){0};
    str query = str_of(arena_printf(arena, "?%s", buf_cstr(&writer->body)));
    return url_parse(arena, query, action, &request->url, NULL) == URL_OK;
}

bool form_asks_for_post(const struct form_choice *choice)
{
    str method = choice->button ? choice->button->form_method : S("");
    return method.len ? str_eq_nocase(method, S("post")) : choice->form->is_post;
}

bool form_fill(struct arena *arena, const struct answer *page, const struct form_choice *choice,
               const struct form_entries *entries, struct request *request)
{
    const struct form *form = choice->form;
    struct url action = form->action;
    if (choice->button && choice->button->form_action.len &&
        url_parse(arena, choice->button->form_action, page->url, &action, NULL) != URL_OK)
        return false;
    if (!action.href.len || !url_is_http(&action))
        return false;

    const char *charset = form->charset ? form->charset : page->document->charset;
    /* An address ends up in logs. A form that names no method is sent by a script, which posts it. */
    assert(entries->overrides || !choice->password);
    bool hides_password = choice->password && !entries->overrides->password_in_url;
    struct form_writer writer = {
        .charset = !charset || str_starts_nocase(str_of(charset), S("UTF")) ? "UTF-8" : charset,
        .is_post = hides_password || form_asks_for_post(choice),
    };
    if (writer.is_post && form->is_multipart) {
        char noise[16];
        random_bytes(noise, sizeof noise);
        hex_encode(&writer.boundary, (str){noise, sizeof noise});
    }
    write_entries(&writer, arena, choice, entries);
    bool made = make_request(arena, &writer, &action, request);
    if (made)
        request_set_referrer(arena, request, page->url);
    buf_release(&writer.body);
    buf_release(&writer.boundary);
    return made;
}
