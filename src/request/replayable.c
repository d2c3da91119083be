#include "request/replayable.h"

#include "fetch/decode.h"

static bool is_replayable(const struct response *response)
{
    size_t codings = 0;
    VEC_EACH (header, &response->headers) {
        if (!str_eq_nocase(header->name, S("Content-Encoding")))
            continue;
        if (++codings > 1 || !(str_eq(header->value, S("gzip")) || str_eq(header->value, S("br"))))
            return !decode_is_needed(response);
    }
    return true;
}

static bool make_replayable(const struct response **response, const char *spool,
                            struct decoded_responses *decoded, struct error *error)
{
    if (is_replayable(*response))
        return true;
    struct body body = {0};
    if (!decode_body(*response, 0, spool, &body, error)) {
        body_release(&body);
        return error->fault != FAULT_LOCAL; /* a damaged one is archived as it came */
    }
    struct response *copy = response_with_decoded_body(&decoded->arena, *response, &body);
    VEC_PUSH_IN(&decoded->arena, &decoded->all, copy);
    *response = copy;
    return true;
}

bool capture_make_replayable(struct capture *capture, const char *spool, struct decoded_responses *decoded,
                             struct error *error)
{
    struct side_exchange *sides = NULL;
    if (capture->side_exchange_count)
        sides = arena_zeroed(&decoded->arena, capture->side_exchange_count, sizeof *sides);
    for (size_t i = 0; i < capture->side_exchange_count; i++) {
        sides[i] = capture->side_exchanges[i];
        if (!make_replayable(&sides[i].response, spool, decoded, error))
            return false;
    }
    capture->side_exchanges = sides;
    return make_replayable(&capture->response, spool, decoded, error);
}

void decoded_responses_release(struct decoded_responses *decoded)
{
    VEC_EACH (response, &decoded->all)
        body_release(&(*response)->body);
    arena_release(&decoded->arena);
}
