/* Plays the site's part in a login, one answer at a time. */
#pragma once

#include "auth/login.h"
#include "extract/extract.h"
#include "support/testing.h"
#include "support/url_of.h"

#define SITE "https://site.example"
#define PROVIDER "https://id.example"
#define FIELDS "<input name=user><input type=password name=pass>"
#define LOGIN_FORM "<form method=post action=/login>" FIELDS "<button>Log in</button></form>"
#define POSTED "user=alice&pass=open+sesame"
#define AUTHENTICATED_PAGE "<a href=/logout>Log out</a>"

struct visit {
    struct identity identity;
    struct login_memory memory;
    struct login_plan plan;
    struct login *login;
    const struct login_step *step;
};

/* For a redirect, `text` is its Location. */
static inline struct answer answer_at(const struct url *url, int status, const char *text)
{
    struct response *response = ARENA_NEW(test_arena(), struct response);
    struct document *document = ARENA_NEW(test_arena(), struct document);
    struct url *own_url = ARENA_NEW(test_arena(), struct url);
    *own_url = url_copy(test_arena(), url);
    response->status = status;
    bool is_redirect = status / 100 == 3;
    if (is_redirect)
        VEC_PUSH_IN(test_arena(), &response->headers, (struct header){S("Location"), str_of(text)});
    struct extract_input input = {
        .url = own_url,
        .content_type = strstr(text, "<meta charset") ? S("text/html") : S("text/html; charset=utf-8"),
        .body = is_redirect ? S("") : str_of(text),
        .wants = EXTRACT_FORMS | EXTRACT_TEXT | EXTRACT_FINGERPRINT,
    };
    extract(test_arena(), &input, document);
    return (struct answer){own_url, response, document, input.body};
}

static inline void trust(struct visit *visit, const char *origin)
{
    struct url url = url_of(origin);
    origin_set_add(test_arena(), &visit->identity.origins, &url, false);
}

static inline void give_field(struct visit *visit, const char *name, const char *value)
{
    VEC_PUSH_IN(test_arena(), &visit->identity.login.fields,
                (struct secret_field){str_of(name), secret_new(str_of(value))});
}

static inline int visit_set_up(void **state)
{
    struct visit *visit = ARENA_NEW(test_arena(), struct visit);
    visit->identity.user = S("alice");
    visit->identity.password = secret_new(S("open sesame"));
    visit->plan =
        (struct login_plan){.identity = &visit->identity, .memory = &visit->memory, .start = url_of(SITE)};
    trust(visit, SITE);
    *state = visit;
    return 0;
}

static inline int visit_tear_down(void **state)
{
    login_free(((struct visit *)*state)->login);
    secrets_wipe();
    return 0;
}

#define visit_test(test) cmocka_unit_test_setup_teardown(test, visit_set_up, visit_tear_down)

static inline void begin(struct visit *visit)
{
    login_free(visit->login);
    visit->login = login_new(&visit->plan);
    visit->step = login_begin(visit->login);
}

/* As "GET /path" or "POST /path body", with the origin unless it is the site's; or why there is none. */
static inline const char *next_request(const struct visit *visit)
{
    const struct request *request = &visit->step->request;
    if (visit->step->outcome != LOGIN_CONTINUES)
        return arena_printf(test_arena(), "ended as %d: %.*s", visit->step->outcome,
                            STR_ARG(visit->step->problem));
    str url = request->url.href;
    str_take(&url, S(SITE));
    return arena_printf(test_arena(), "%s %.*s%s%.*s", request->method ? request->method : "GET",
                        STR_ARG(url), request->body.len ? " " : "", STR_ARG(request->body));
}

static inline void reply(struct visit *visit, int status, const char *text)
{
    assert_int_equal(visit->step->outcome, LOGIN_CONTINUES);
    struct answer answer = answer_at(&visit->step->request.url, status, text);
    visit->step = login_advance(visit->login, &answer);
}

#define exchange(visit, request, status, text) \
    (assert_string_equal(next_request(visit), request), reply(visit, status, text))

static inline void assert_ended(const struct visit *visit, enum login_outcome outcome, const char *saying)
{
    if (visit->step->outcome != outcome || !strstr(test_cstr(visit->step->problem), saying))
        fail_msg("%s", next_request(visit));
}
